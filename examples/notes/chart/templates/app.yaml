apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ quote .Release.Name }}
  annotations:
    # The data outlasts a retirement.
    candor/prune: 'false'
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.class }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .Values.storage.size }} }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ quote .Release.Name }}
spec:
  selector: { app: {{ quote .Release.Name }} }
  ports: [{ port: 80, targetPort: 8080 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote .Release.Name }}
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: {{ quote .Release.Name }} }
  template:
    metadata:
      labels: { app: {{ quote .Release.Name }} }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: {{ include "notes.image" . }}
          command: [sh, -euc, {{ .Files.Get "scripts/serve.sh" | toJson }}]
          env:
            - { name: VERSION, value: {{ include "notes.text" .Values.candor.appVersion }} }
            - { name: TITLE, value: {{ include "notes.text" .Values.title }} }
          readinessProbe:
            httpGet: { path: /notes, port: 8080 }
            periodSeconds: 2
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: {{ quote .Release.Name }} } }
