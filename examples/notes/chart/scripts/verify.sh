test "$(tar -xzOf "/backups/$LOCATION" format)" = "$VERSION"
gzip -t "/backups/$LOCATION"
