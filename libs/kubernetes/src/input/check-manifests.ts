import { isMap, isScalar, parseAllDocuments, type Document } from 'yaml';
import type { Step } from '#domain/catalogue/vocabulary';
import { badInput, CandorError } from '#domain/errors';

/** Parsing blocks the process, and this is already more than etcd takes in one object. */
export const MAX_MANIFESTS_BYTES = 2 * 1024 * 1024;
const MAX_OBJECTS = 500;
const MAX_STEPS = 20;
const JOB_NAME = /^[a-z0-9][a-z0-9.-]{0,62}$/;
/** The library's measure of how far aliases may multiply a document. */
const MAX_ALIAS_COUNT = 1000;

/** Kubernetes' own and the commonest others. The applier refuses the rest, by asking the cluster. */
const CLUSTER_SCOPED: Record<string, string[]> = {
  '': ['Namespace', 'Node', 'PersistentVolume'],
  'admissionregistration.k8s.io': [
    'MutatingAdmissionPolicy',
    'MutatingAdmissionPolicyBinding',
    'MutatingWebhookConfiguration',
    'ValidatingAdmissionPolicy',
    'ValidatingAdmissionPolicyBinding',
    'ValidatingWebhookConfiguration',
  ],
  'apiextensions.k8s.io': ['CustomResourceDefinition'],
  'apiregistration.k8s.io': ['APIService'],
  'cert-manager.io': ['ClusterIssuer'],
  'certificates.k8s.io': ['CertificateSigningRequest'],
  'flowcontrol.apiserver.k8s.io': ['FlowSchema', 'PriorityLevelConfiguration'],
  'gateway.networking.k8s.io': ['GatewayClass'],
  'networking.k8s.io': ['IngressClass'],
  'node.k8s.io': ['RuntimeClass'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
  'storage.k8s.io': ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment'],
};

interface Identity {
  group: string;
  kind: string;
  name: string;
  namespace: unknown;
  /** Its annotation `candor/step`. */
  step: unknown;
}

const refusal = (problem: string): CandorError => badInput('manifests', problem);

/** Refuses what the applier never could or should apply, before anything is stored. No error quotes a value. Gives the steps. */
export function checkManifests(text: string, namespace: string): Step[] {
  if (Buffer.byteLength(text) > MAX_MANIFESTS_BYTES) {
    const message = `manifests: may be at most ${MAX_MANIFESTS_BYTES / 2 ** 20} MiB. Split the deployment`;
    throw new CandorError('LIMIT_EXCEEDED', message, { field: 'manifests', reason: 'MANIFESTS_SIZE' });
  }
  if (!text.isWellFormed()) throw refusal('are not valid Unicode text');
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const objects = documents.flatMap((document, index) => {
    const [value, where] = [valueOf(document), `document ${index + 1}`];
    if (holdsTwoObjects(document)) throw refusal(`${where} holds two objects. Put a line "---" between them`);
    return objectsIn(value, where);
  });
  if (objects.length === 0) throw refusal('hold no objects. To remove a deployment, retire it');
  if (objects.length > MAX_OBJECTS) throw refusal(`may hold at most ${MAX_OBJECTS} objects`);

  const seen = new Set<string>();
  for (const object of objects) {
    const key = JSON.stringify([object.group, object.kind, object.name]);
    const problem = seen.has(key) ? 'is there twice' : problemWith(object, namespace);
    if (problem) throw refusal(`${JSON.stringify(`${object.kind}/${object.name}`.slice(0, 200))} ${problem}`);
    seen.add(key);
  }
  const steps = objects.flatMap(({ name, step }): Step[] =>
    step === undefined ? [] : [{ name, when: step === 'before' ? 'BEFORE' : 'AFTER' }],
  );
  if (steps.length > MAX_STEPS) throw refusal(`may hold at most ${MAX_STEPS} steps`);
  if (steps.length === objects.length)
    throw refusal('hold nothing but steps. Add the workload that they are for');
  return steps;
}

function valueOf(document: Document.Parsed): unknown {
  const [error] = document.errors;
  if (error) {
    const { line, col } = error.linePos?.[0] ?? { line: 1, col: 1 };
    const cause = error.code.toLowerCase().replaceAll('_', ' ');
    throw refusal(`are not valid YAML at line ${line}, column ${col} (${cause})`);
  }
  try {
    // Through JSON, which is what the cluster gets, and which finds an alias that holds itself.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }) ?? null));
  } catch {
    throw refusal('are not valid YAML: an alias is undefined, circular or expands too far');
  }
}

/** Charts repeat keys, and the last one wins. But of files joined with no `---`, all but the last would be pruned. */
function holdsTwoObjects({ contents }: Document.Parsed): boolean {
  if (!isMap(contents)) return false;
  return contents.items.filter(({ key }) => isScalar(key) && key.value === 'kind').length > 1;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function objectsIn(value: unknown, where: string): Identity[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, where));
  if (!isRecord(value)) throw refusal(`${where} is not a Kubernetes object`);
  const { apiVersion, kind, metadata } = value;
  if (typeof kind === 'string' && kind.endsWith('List') && 'items' in value)
    return objectsIn(value.items, where);
  if (typeof apiVersion !== 'string' || typeof kind !== 'string')
    throw refusal(`${where} needs apiVersion and kind`);
  if (!isRecord(metadata) || typeof metadata.name !== 'string') throw refusal(`${where} needs metadata.name`);
  const group = apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
  const step = isRecord(metadata.annotations) ? metadata.annotations['candor/step'] : undefined;
  return [{ group, kind, name: metadata.name, namespace: metadata.namespace, step }];
}

function problemWith({ group, kind, name, namespace, step }: Identity, own: string): string | null {
  if (step !== undefined) {
    if (group !== 'batch' || kind !== 'Job') return 'is annotated candor/step, and only a Job can be a step';
    if (step !== 'before' && step !== 'after') return 'must have "before" or "after" as its candor/step';
    if (!JOB_NAME.test(name)) return 'is not a name that a Job can have';
  }
  if (group === '' && kind === 'Secret') {
    return 'is a Secret, which Candor never stores. Create it apart and refer to it by name, or use an ExternalSecret or SealedSecret';
  }
  if (Object.hasOwn(CLUSTER_SCOPED, group) && CLUSTER_SCOPED[group]?.includes(kind)) {
    return `belongs to the whole cluster, and the applier stays inside the namespace ${own}. Have a cluster administrator create it`;
  }
  if (!namespace || namespace === own) return null;
  return `names the namespace ${JSON.stringify(namespace).slice(0, 80)}, but this deployment lives in ${own}. Remove metadata.namespace, or change the deployment's id`;
}
