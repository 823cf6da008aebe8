tar -xzf "/backups/$LOCATION" -C /data
