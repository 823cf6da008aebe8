{{- define "agent.rules.observe" }}
- apiGroups: [""]
  resources: [pods, services, persistentvolumeclaims, events]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs, cronjobs]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes]
  verbs: [get, list, watch]
- apiGroups: [cert-manager.io]
  resources: [certificates]
  verbs: [get, list, watch]
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [get, list, watch]
{{- if .Values.catalogue }}
{{- range $group, $resources := .Files.Get "files/catalogue.yaml" | fromYaml }}
- apiGroups: [{{ quote $group }}]
  resources: {{ toJson $resources }}
  verbs: [get, list, watch]
{{- end }}
{{- end }}
{{- range $rule := .Values.rules }}
{{- range kindIs "slice" .kind | ternary .kind (list .kind) | compact }}
{{- $stem := regexReplaceAll "([^aeiou])y$" (lower .) "${1}ie" }}
- apiGroups: [{{ dir $rule.apiVersion | quote }}]
  resources: [{{ $rule.plural | default (print (regexReplaceAll "(s|x|ch|sh)$" $stem "${1}e") "s") | quote }}]
  verbs: [get, list, watch]
{{- end }}
{{- end }}
{{- if .Values.configMaps }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- end }}
{{- if .Values.probes }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways]
  verbs: [get]
{{- end }}
{{- range .Values.extraKinds }}
{{- $parts := splitList "." . }}
- apiGroups: [{{ rest $parts | join "." | quote }}]
  resources: [{{ first $parts | quote }}]
  verbs: [get, list, watch]
{{- end }}
{{- end }}

{{- define "agent.rules.nodes" }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, list, watch]
{{- end }}

{{- define "agent.rules.node-leases" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch]
{{- end }}

{{- define "agent.rules.logs" }}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- end }}

{{- define "agent.rules.apply" }}
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list]
- apiGroups: [keda.sh]
  resources: [scaledobjects]
  verbs: [list]
{{- range $group, $resources := .Values.apply.kinds }}
{{- if $resources }}
- apiGroups: [{{ ternary "" $group (eq $group "core") | quote }}]
  resources: {{ toJson $resources }}
  verbs: [get, list, watch, create, patch, delete]
{{- end }}
{{- end }}
{{- end }}

{{- define "agent.rules.inventory" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, patch, delete]
{{- end }}

{{- define "agent.rules.namespaces" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, create]
{{- end }}

{{- define "agent.rules.controller" }}
- apiGroups: [candor.internal]
  resources: [candordeployments]
  verbs: [list, watch, patch]
- apiGroups: [candor.internal]
  resources: [candordeployments/status]
  verbs: [patch]
{{- end }}
