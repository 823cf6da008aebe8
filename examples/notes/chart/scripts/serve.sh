# Each version reads only its own format.
test "$(cat /data/format)" = "$VERSION"
mkdir -p /tmp/site
printf '%s\n' "$TITLE" >/tmp/site/title
ln -sf /data/notes /tmp/site/notes
exec httpd -f -p 8080 -h /tmp/site
