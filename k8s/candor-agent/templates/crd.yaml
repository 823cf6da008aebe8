{{- /* An upgrade that reuses older values has no `installCrd`. */}}
{{- if and (.Values.controller).enabled (ne (toString .Values.controller.installCrd) "false") }}
{{ .Files.Get "files/candor-deployment.yaml" }}
{{- end }}
