import { rolloutFacts } from './argo-rollout.js';
import type { Entry, Identity } from './entries.js';
import type { FieldKey } from './field-hashes.js';
import { cleanDetail, type Fields, isFields, text } from './fields.js';
import { groupOf, kindOf } from './identity.js';
import { extractPod } from './pods.js';
import {
  daemonSetFacts,
  deploymentFacts,
  type ReplicaFacts,
  replicaSetFacts,
  statefulSetFacts,
} from './replica-controls.js';
import { extractLease, extractNode, extractWarning } from './signals.js';
import { controllerOf, openSource, type Source } from './source.js';
import * as supports from './supports.js';
import * as workloads from './workloads.js';

export interface ExtractOptions {
  dump: boolean;
  /** The input has no pods, so workloads carry their controllers' counts. */
  counted: boolean;
  /** The custom kinds seen so far. Their pods belong to them, and a pod of any other unknown owner stands alone. */
  customKinds: ReadonlySet<string>;
  fieldKey?: FieldKey;
}

type Extractor = (source: Source, options: ExtractOptions) => Entry | undefined;

const POD_OWNERS = ['ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'];

/** Kinds that are never a deployment of their own, as they have no readiness to report. */
const INERT_KINDS = new Set([
  ...[
    'ConfigMap',
    'Secret',
    'ServiceAccount',
    'Endpoints',
    'Namespace',
    'ResourceQuota',
    'LimitRange',
    'PodTemplate',
  ],
  ...[
    'Role',
    'RoleBinding',
    'ClusterRole',
    'ClusterRoleBinding',
    'NetworkPolicy',
    'PriorityClass',
    'RuntimeClass',
  ],
  ...[
    'StorageClass',
    'IngressClass',
    'PersistentVolume',
    'PodMetrics',
    'NodeMetrics',
    'ServiceMonitor',
    'PodMonitor',
  ],
]);

function ownerUid(source: Source, kinds: string[]): string | undefined {
  const owner = controllerOf(source);
  return owner && kinds.includes(kindOf(owner) ?? '') ? text(owner, 'uid') : undefined;
}

const replicated =
  (factsOf: (source: Source) => ReplicaFacts): Extractor =>
  (source, { counted, fieldKey }) =>
    workloads.extractReplicated(source, factsOf(source), counted, fieldKey);

const partOf =
  (owners: string[], asPart: (source: Source, ownerUid: string) => Entry, alone?: Extractor): Extractor =>
  (source, options) => {
    const owner = ownerUid(source, owners);
    return owner === undefined ? alone?.(source, options) : asPart(source, owner);
  };

const pod: Extractor = (source, { customKinds }) => {
  const reference = controllerOf(source) ?? {};
  const [kind, uid] = [kindOf(reference), text(reference, 'uid')];
  if (kind === undefined || uid === undefined) return extractPod(source, undefined);
  if (POD_OWNERS.includes(kind) || customKinds.has(kind)) return extractPod(source, uid);
  return { ...extractPod(source, undefined), unknownOwner: { kind, uid } };
};

const job: Extractor = (source, { fieldKey }) => workloads.extractJob(source, fieldKey);
const cronJob: Extractor = (source, { fieldKey }) => workloads.extractCronJob(source, fieldKey);

const other: Extractor = (source, { fieldKey }) =>
  INERT_KINDS.has(source.identity.kind)
    ? supports.extractInert(source)
    : workloads.extractCustom(source, `${text(source.object, 'kind')}.${groupOf(source.object)}`, fieldKey);

const EXTRACTORS = new Map<string, Extractor>([
  ['Deployment', replicated(deploymentFacts)],
  ['StatefulSet', replicated(statefulSetFacts)],
  ['DaemonSet', replicated(daemonSetFacts)],
  ['Rollout', replicated(rolloutFacts)],
  [
    'ReplicaSet',
    partOf(['Deployment', 'Rollout'], workloads.extractOwnedReplicaSet, replicated(replicaSetFacts)),
  ],
  ['ControllerRevision', partOf(['DaemonSet'], workloads.extractRevision)],
  ['CronJob', cronJob],
  ['Job', partOf(['CronJob'], workloads.extractOwnedJob, job)],
  ['Pod', pod],
  ['Service', supports.extractService],
  ['EndpointSlice', supports.extractSlice],
  ['Ingress', supports.extractIngress],
  ['HTTPRoute', supports.extractGatewayRoute],
  ['GRPCRoute', supports.extractGatewayRoute],
  ['Certificate', supports.extractCertificate],
  ['PersistentVolumeClaim', supports.extractClaim],
  ['Event', extractWarning],
  ['Node', extractNode],
  ['Lease', extractLease],
]);

/**
 * Boils an object down to an entry, or to nothing if it bears on no deployment. One that cannot be read keeps
 * the place that it had, or that its metadata gives it, so that it marks its own deployment and no other.
 */
export function extract(
  object: Fields,
  identity: Identity,
  options: ExtractOptions,
  previous?: Entry,
): Entry | undefined {
  const projector = EXTRACTORS.get(identity.kind) ?? other;
  const read = (fields: Fields): Entry | undefined =>
    projector(openSource(fields, identity, options.dump), options);
  try {
    return read(object);
  } catch (error) {
    const problem = error instanceof Error ? error.message : String(error);
    const unreadable = cleanDetail(`${identity.kind} ${identity.name} cannot be read: ${problem}`);
    const entry = previous ?? readPlace(object, read);
    return entry && { ...entry, unreadable };
  }
}

function readPlace(object: Fields, read: (fields: Fields) => Entry | undefined): Entry | undefined {
  const { ownerReferences, labels, annotations } = isFields(object.metadata)
    ? object.metadata
    : ({} as Fields);
  const given = isFields(annotations) ? annotations : {};
  const ignore = { 'candor/ignore': given['candor/ignore'] };
  const placed = { ...ignore, 'candor/deployment': given['candor/deployment'] };
  const attempts = [
    { ownerReferences, labels, annotations: placed },
    { ownerReferences, labels, annotations: ignore },
    { ownerReferences },
    {},
  ];
  for (const metadata of attempts) {
    try {
      return read({ kind: object.kind, apiVersion: object.apiVersion, metadata });
    } catch {
      continue;
    }
  }
  return undefined;
}
