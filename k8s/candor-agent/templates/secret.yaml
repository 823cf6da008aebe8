{{- if not .Values.token.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
data:
  {{ .Values.token.key | quote }}: {{ required "Set token.existingSecret to a Secret that holds the token from `candor cluster add`, or token.value to the token" .Values.token.value | b64enc | quote }}
{{- end }}
