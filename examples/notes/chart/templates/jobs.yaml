{{- range $job := list "setup" "upgrade" "backup" "verify" "restore" }}
---
{{- include "notes.job" (dict "root" $ "job" $job "backups" (has $job (list "backup" "verify" "restore"))) }}
{{- end }}
