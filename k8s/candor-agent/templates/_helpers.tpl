{{- define "agent.name" -}}
{{- ternary .Release.Name (printf "%s-candor-agent" .Release.Name) (contains "agent" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "agent.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "agent.name" .) }}
{{- end }}

{{- define "agent.selector" -}}
app.kubernetes.io/name: candor-agent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "agent.labels" -}}
{{ include "agent.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "agent.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{/*
Where the hash key is, as JSON: `secret`, `key` and `generated`. It is empty when there is none, or when `settings` or
`extraEnv` give it. The defaults are repeated here, since `helm upgrade --reuse-values` can leave `hashKey` out.
*/}}
{{- define "agent.hashKey" -}}
{{- $values := .Values.hashKey | default dict }}
{{- $key := $values.key | default "hash-key" }}
{{- $given := hasKey .Values.settings "CANDOR_HASH_KEY" }}
{{- range .Values.extraEnv }}{{ $given = or $given (eq .name "CANDOR_HASH_KEY") }}{{ end }}
{{- if $given }}{}
{{- else if $values.existingSecret }}{{ dict "secret" $values.existingSecret "key" $key | toJson }}
{{- else if dig "generate" true $values }}
{{- dict "secret" (print (include "agent.name" .) "-hash-key") "key" $key "generated" true | toJson }}
{{- else }}{}
{{- end }}
{{- end }}

{{/*
Grants `rules` for one `purpose`: by a Role in each of `namespaces`, or cluster-wide when there are none.
Names hold the release's namespace, so that two agents in one cluster do not collide.
*/}}
{{- define "agent.grant" -}}
{{- $name := printf "%s:%s:%s" .root.Release.Namespace (include "agent.name" .root) .purpose }}
{{- range $namespace := .namespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (eq $namespace "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ quote $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "agent.labels" $.root | nindent 4 }}
rules:
  {{- $.rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ quote $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "agent.labels" $.root | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }} }
subjects:
  - kind: ServiceAccount
    name: {{ include "agent.serviceAccount" $.root | quote }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
