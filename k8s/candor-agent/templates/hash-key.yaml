{{- $hashKey := include "agent.hashKey" . | fromJson }}
{{- if $hashKey.generated }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $hashKey.secret | dig "data" $hashKey.key "" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ quote $hashKey.secret }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
data:
  {{ quote $hashKey.key }}: {{ $kept | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
