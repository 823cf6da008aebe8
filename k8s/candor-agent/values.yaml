# The name that this cluster goes by in Candor, such as prod.
cluster: ''

server:
  # Such as https://candor.example.com.
  url: ''
  # A ConfigMap with the certificate of the server's private CA.
  caConfigMap: ''
  caKey: ca.crt

# The token from `candor cluster add`. Give a Secret that holds it, or for a trial the token itself.
token:
  existingSecret: ''
  key: token
  value: ''

# Keys the hashes that tell which fields of a template changed. With no key, only changed images are named.
hashKey:
  # A Secret with 16 or more random characters under `key`. Give one if you use `helm template` or Argo CD.
  existingSecret: ''
  key: hash-key
  # Without existingSecret: make a key, and keep it across `helm upgrade`.
  generate: true

# Observe only these, with a Role in each and nothing cluster-wide. The default is all namespaces.
namespaces: []

# With `namespaces`: also read Nodes and their Leases, so that a dead node is seen early. It takes a ClusterRole.
readNodes: false

# More kinds to observe, each as plural.group, such as kafkas.kafka.strimzi.io.
extraKinds: []

# Observe the catalogue's kinds, and count workloads toward the object that owns them. That changes their ids.
catalogue: false

# Health rules, as in Flux's healthCheckExprs. Their kinds are observed and granted. Add `plural` to an irregular one.
rules: []

# Send a request to each route that has the annotation candor/probe.
probes: false
# Report edits to the ConfigMaps that workloads use: names of keys, never values. It lets the agent read all ConfigMaps.
configMaps: false

diagnostics:
  enabled: true
  # Lets the agent read container logs.
  logs: false

apply:
  # Lets the agent write. Whoever may deploy to a namespace can then run any pod there.
  enabled: false
  # The default is every namespace that is observed.
  namespaces: []
  # Create a deployment's namespace if it is missing. It takes a ClusterRole, and no list of namespaces.
  createNamespaces: false
  # The kinds that manifests may hold, by API group. `core` is the group with no name.
  kinds:
    core: [configmaps, services, serviceaccounts, persistentvolumeclaims]
    apps: [deployments, statefulsets, daemonsets]
    batch: [jobs, cronjobs]
    autoscaling: [horizontalpodautoscalers]
    policy: [poddisruptionbudgets]
    networking.k8s.io: [ingresses, networkpolicies]
    gateway.networking.k8s.io: [httproutes, grpcroutes]

controller:
  # Deploy CandorDeployments. It needs apply.enabled, and a token from `candor cluster add --controller`.
  enabled: false
  # Turn it off where another release installs the definition.
  installCrd: true

rbac:
  create: true
serviceAccount:
  create: true
  # The default is the release's name.
  name: ''

image:
  # Build it from docker/Dockerfile, and push it to your own registry.
  repository: candor
  # The default is the chart's appVersion.
  tag: ''
  # Wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Any other setting, such as `HTTPS_PROXY: http://proxy.example.com:3128` or `CANDOR_REPAIR_DELAY: 30s`.
settings: {}
extraEnv: []

resources:
  requests: { cpu: 100m, memory: 192Mi }
  limits: { memory: 1Gi }

podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}

# On OpenShift, which chooses the user itself, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
