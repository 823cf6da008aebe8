apiVersion: v1
kind: Service
metadata:
  name: {{ include "candor.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
  {{- with .Values.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "candor.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
---
# Only for scraping the projectors' metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "candor.name" . }}-projector
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" . | nindent 4 }}
    app.kubernetes.io/component: projector
spec:
  clusterIP: None
  selector:
    {{- include "candor.selector" . | nindent 4 }}
    app.kubernetes.io/component: projector
  ports:
    - { name: http, port: 4780, targetPort: http }
