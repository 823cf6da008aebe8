{{- if .Values.podDisruptionBudget.enabled }}
{{- range $part := list "api" "projector" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "candor.name" $ }}-{{ $part }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "candor.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "candor.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $part }}
{{- end }}
{{- end }}
