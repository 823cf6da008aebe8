format=$(cat /data/format)
test "$format" != "$VERSION" || exit 0
test "$format" = 1 || { echo "There is no way from format $format to $VERSION. Restore a backup."; exit 1; }
! grep -n , /data/notes || { echo 'These notes hold a comma, which format 2 cannot.'; exit 1; }
awk '{ print NR "," $0 }' /data/notes >/data/notes.new
mv /data/notes.new /data/notes
echo 2 >/data/format
