tar -czf "/backups/$NAME.tar.gz" -C /data format notes
echo "$NAME.tar.gz" >/dev/termination-log
