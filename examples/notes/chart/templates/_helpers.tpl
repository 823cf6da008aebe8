{{- define "notes.image" }}{{ .Values.candor.artifact | default "busybox:1.37" | quote }}{{ end }}

{{- /* Text reaches a script only in a variable. Kubernetes would expand $(NAME) in it, unless each $ is doubled. */}}
{{- define "notes.text" }}{{ replace "$" "$$" . | toJson }}{{ end }}

{{- define "notes.job" }}
{{- $script := .root.Files.Get (printf "scripts/%s.sh" .job) }}
{{- if eq .job "setup" }}{{ $script = print $script (.root.Files.Get "scripts/upgrade.sh") }}{{ end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .root.Release.Name }}-{{ .job }}
  annotations:
    candor/job: {{ .job }}
    {{- if ne .job "backup" }}
    candor/step: before
    {{- end }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      # Only the app's node can mount its volume meanwhile.
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: { matchLabels: { app: {{ quote .root.Release.Name }} } }
      containers:
        - name: {{ .job }}
          image: {{ include "notes.image" .root }}
          command: [sh, -euc, {{ toJson $script }}]
          env:
            - { name: VERSION, value: {{ include "notes.text" .root.Values.candor.appVersion }} }
            - { name: NAME, value: {{ include "notes.text" .root.Values.candor.backup.name }} }
            - { name: LOCATION, value: {{ include "notes.text" .root.Values.candor.backup.location }} }
          volumeMounts:
            - { name: data, mountPath: /data }
            {{- if .backups }}
            - { name: backups, mountPath: /backups }
            {{- end }}
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: {{ quote .root.Release.Name }} } }
        {{- if .backups }}
        - { name: backups, persistentVolumeClaim: { claimName: {{ quote .root.Values.backupClaim }} } }
        {{- end }}
{{- end }}
