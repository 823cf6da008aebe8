{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "candor.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" . | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | required "files/alerts.yaml is missing from the chart" | nindent 2 }}
{{- end }}
