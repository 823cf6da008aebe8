{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "agent.serviceAccount" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
{{- end }}

{{- /* Each purpose, with the namespaces in which it is granted. */}}
{{- $grants := dict "observe" .Values.namespaces }}
{{- if or (not .Values.namespaces) .Values.readNodes }}
{{- $_ := set $grants "nodes" list }}
{{- $_ := set $grants "node-leases" (list "kube-node-lease") }}
{{- end }}
{{- if and .Values.diagnostics.enabled .Values.diagnostics.logs }}
{{- $_ := set $grants "logs" .Values.namespaces }}
{{- end }}
{{- if .Values.apply.enabled }}
{{- range .Values.apply.namespaces }}
{{- if and $.Values.namespaces (not (has . $.Values.namespaces)) }}
{{- fail (printf "apply.namespaces holds %s, which is not among the observed namespaces" .) }}
{{- end }}
{{- end }}
{{- $_ := set $grants "apply" (.Values.apply.namespaces | default .Values.namespaces) }}
{{- $_ := set $grants "inventory" (list .Release.Namespace) }}
{{- if .Values.apply.createNamespaces }}
{{- if $grants.apply }}
{{- fail "apply.createNamespaces cannot go with a list of namespaces, whose Roles need them to exist" }}
{{- end }}
{{- $_ := set $grants "namespaces" list }}
{{- end }}
{{- end }}
{{- if (.Values.controller).enabled }}
{{- if not .Values.apply.enabled }}
{{- fail "controller.enabled needs apply.enabled" }}
{{- end }}
{{- $_ := set $grants "controller" $grants.apply }}
{{- end }}

{{- if .Values.rbac.create }}
{{- range $purpose, $namespaces := $grants }}
{{- $rules := include (print "agent.rules." $purpose) $ }}
{{- include "agent.grant" (dict "root" $ "purpose" $purpose "namespaces" $namespaces "rules" $rules) }}
{{- end }}
{{- end }}
