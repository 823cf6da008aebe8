export interface WatchedKind {
  kind: string;
  /** Empty for the core group. */
  group: string;
  version: string;
  plural: string;
  scope: 'Namespaced' | 'Cluster';
  /** Watch it in this namespace, whichever namespaces the agent covers. */
  namespace?: string;
  fieldSelector?: string;
  /** A cluster may not serve it at all. It then has none, which is no blind spot. */
  optional: boolean;
}

export const NODE_LEASE_NAMESPACE = 'kube-node-lease';

function kind(
  name: string,
  apiVersion: string,
  plural: string,
  rest: Partial<WatchedKind> = {},
): WatchedKind {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return { kind: name, group, version, plural, scope: 'Namespaced', optional: false, ...rest };
}

export const WATCHED_KINDS: readonly WatchedKind[] = [
  kind('Deployment', 'apps/v1', 'deployments'),
  kind('StatefulSet', 'apps/v1', 'statefulsets'),
  kind('DaemonSet', 'apps/v1', 'daemonsets'),
  kind('ReplicaSet', 'apps/v1', 'replicasets'),
  kind('ControllerRevision', 'apps/v1', 'controllerrevisions'),
  kind('CronJob', 'batch/v1', 'cronjobs'),
  kind('Job', 'batch/v1', 'jobs'),
  kind('Pod', 'v1', 'pods'),
  kind('Service', 'v1', 'services'),
  kind('EndpointSlice', 'discovery.k8s.io/v1', 'endpointslices'),
  kind('Ingress', 'networking.k8s.io/v1', 'ingresses'),
  kind('PersistentVolumeClaim', 'v1', 'persistentvolumeclaims'),
  kind('Event', 'v1', 'events', { fieldSelector: 'type=Warning' }),
  kind('Node', 'v1', 'nodes', { scope: 'Cluster' }),
  kind('Lease', 'coordination.k8s.io/v1', 'leases', { namespace: NODE_LEASE_NAMESPACE }),
  kind('HTTPRoute', 'gateway.networking.k8s.io/v1', 'httproutes', { optional: true }),
  kind('GRPCRoute', 'gateway.networking.k8s.io/v1', 'grpcroutes', { optional: true }),
  kind('Certificate', 'cert-manager.io/v1', 'certificates', { optional: true }),
  kind('Rollout', 'argoproj.io/v1alpha1', 'rollouts', { optional: true }),
];

export const apiVersionOf = ({ group, version }: WatchedKind): string =>
  group ? `${group}/${version}` : version;

/** Where built-in kinds lived in the clusters that old dumps come from. */
const FORMER_GROUPS = ['extensions', 'certmanager.k8s.io', 'events.k8s.io'];
const BUILT_IN_GROUPS = new Map(WATCHED_KINDS.map((watched) => [watched.kind, watched.group]));

/**
 * The name that a kind goes by in observations, coverage and `ClusterView.replace`.
 * One that shares a built-in's name, as Knative's Service does, gets its group after a dot.
 */
export function kindName({ kind, group }: { kind: string; group: string }): string {
  const builtIn = BUILT_IN_GROUPS.get(kind);
  return builtIn === undefined || builtIn === group || FORMER_GROUPS.includes(group)
    ? kind
    : `${kind}.${group}`;
}
