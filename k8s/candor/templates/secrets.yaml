{{- if not .Values.database.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "candor.name" . }}-database
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" . | nindent 4 }}
data:
  {{ .Values.database.key | quote }}: {{ required "Set database.existingSecret to a Secret that holds a PostgreSQL URL, or database.url to the URL" .Values.database.url | b64enc | quote }}
{{- end }}
{{- if not .Values.adminToken.existingSecret }}
{{- $name := include "candor.adminSecret" . }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace $name }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" . | nindent 4 }}
data:
  {{ .Values.adminToken.key | quote }}: {{ dig "data" .Values.adminToken.key (randAlphaNum 48 | b64enc) $installed | quote }}
{{- end }}
