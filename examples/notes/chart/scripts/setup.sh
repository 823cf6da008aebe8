# A claim that outlasted a retirement has its data already, perhaps of an earlier version. The upgrade's script follows.
test -e /data/format || echo "$VERSION" >/data/format
touch /data/notes
