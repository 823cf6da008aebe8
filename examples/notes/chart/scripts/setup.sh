# A claim that outlasted a retirement has its data already.
test -e /data/format || echo "$VERSION" >/data/format
touch /data/notes
