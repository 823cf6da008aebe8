{{- with .Values.serviceMonitor }}
{{- if .enabled }}
{{- if not (or .tokenSecret $.Values.settings.CANDOR_METRICS_PUBLIC) }}
{{- fail "Metrics need a token: set serviceMonitor.tokenSecret, or settings.CANDOR_METRICS_PUBLIC=true" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "candor.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" $ | nindent 4 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "candor.selector" $ | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .interval | quote }}
      {{- if .tokenSecret }}
      authorization:
        credentials: { name: {{ quote .tokenSecret }}, key: {{ quote .tokenKey }} }
      {{- end }}
{{- end }}
{{- end }}
