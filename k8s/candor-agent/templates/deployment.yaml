{{- $settings := dict
  "CANDOR_CLUSTER" (required "Set cluster to the name that this cluster goes by in Candor" .Values.cluster)
  "CANDOR_URL" (required "Set server.url to the address of the Candor server" .Values.server.url)
  "CANDOR_NAMESPACES" (join "," .Values.namespaces)
  "CANDOR_EXTRA_KINDS" (join "," .Values.extraKinds)
  "CANDOR_CATALOGUE" (.Values.catalogue | default false)
  "CANDOR_PROBES" (.Values.probes | default false)
  "CANDOR_CONFIG_MAPS" (.Values.configMaps | default false)
  "CANDOR_DIAGNOSTICS" .Values.diagnostics.enabled
  "CANDOR_DIAGNOSTICS_LOGS" .Values.diagnostics.logs
  "CANDOR_APPLY" .Values.apply.enabled
  "CANDOR_HEALTH_HOST" "0.0.0.0"
  "CANDOR_HEALTH_PORT" "4781" }}
{{- if .Values.apply.enabled }}
{{- $_ := set $settings "CANDOR_APPLY_NAMESPACES" (join "," .Values.apply.namespaces) }}
{{- $_ := set $settings "CANDOR_APPLY_INVENTORY_NAMESPACE" .Release.Namespace }}
{{- end }}
{{- if .Values.apply.createNamespaces }}
{{- $_ := set $settings "CANDOR_APPLY_CREATE_NAMESPACES" true }}
{{- end }}
{{- if (.Values.controller).enabled }}
{{- $_ := set $settings "CANDOR_CONTROLLER" true }}
{{- end }}
{{- if .Values.server.caConfigMap }}
{{- $_ := set $settings "CANDOR_CA_FILE" (print "/etc/candor/ca/" .Values.server.caKey) }}
{{- end }}
{{- if .Values.rules }}
{{- $_ := set $settings "CANDOR_RULES" "/etc/candor/rules/rules.yaml" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
spec:
  # One agent speaks for a cluster. In an upgrade the new one fences the old one, so they may overlap.
  replicas: 1
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agent.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/token: {{ .Values.token.value | sha256sum | trunc 8 | quote }}
        {{- with .Values.rules }}
        checksum/rules: {{ toJson . | sha256sum | trunc 8 | quote }}
        {{- end }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "agent.serviceAccount" . | quote }}
      # A Service named "candor" would otherwise set variables that look like Candor's settings.
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: {{ include "agent.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [agent]
          env:
            - name: CANDOR_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.token.existingSecret | default (include "agent.name" .) | quote }}
                  key: {{ .Values.token.key | quote }}
            {{- with include "agent.hashKey" . | fromJson }}
            - name: CANDOR_HASH_KEY
              valueFrom:
                secretKeyRef:
                  name: {{ quote .secret }}
                  key: {{ quote .key }}
            {{- end }}
            {{- $settings = mergeOverwrite $settings .Values.settings }}
            {{- /* Helm refuses a name that is there twice. */}}
            {{- range .Values.extraEnv }}{{ $_ := unset $settings .name }}{{ end }}
            {{- range $name, $value := $settings }}
            {{- /* Through JSON, since Helm would otherwise write a large number as 1e+06. */}}
            {{- with ternary $value (toJson $value) (kindIs "string" $value) }}
            - { name: {{ quote $name }}, value: {{ quote . }} }
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: health, containerPort: 4781 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.server.caConfigMap }}
            - { name: server-ca, mountPath: /etc/candor/ca, readOnly: true }
            {{- end }}
            {{- if .Values.rules }}
            - { name: rules, mountPath: /etc/candor/rules, readOnly: true }
            {{- end }}
      volumes:
        {{- if .Values.rules }}
        - name: rules
          configMap: { name: {{ include "agent.name" . }}-rules }
        {{- end }}
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
        {{- with .Values.server.caConfigMap }}
        - name: server-ca
          configMap: { name: {{ quote . }} }
        {{- end }}
