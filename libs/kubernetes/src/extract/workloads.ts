import type { Control, WorkloadObservation } from '#domain/evidence/resource';
import { customReadiness } from './custom-kinds.js';
import { ONLY_TEMPLATE, type PartEntry, type WorkloadEntry } from './entries.js';
import { fieldHashesOf, type FieldKey } from './field-hashes.js';
import { child, defined, type Fields, flag, integer, latest, text } from './fields.js';
import type { ReplicaFacts } from './replica-controls.js';
import { jobControl, lacksPods, scheduleControl } from './run-controls.js';
import { declarationsOf, placementOf, type Source } from './source.js';
import {
  claimsOf,
  fieldsOf,
  imagesOf,
  labelPairs,
  podTemplateFields,
  type TemplateFields,
  templateHashOf,
} from './template.js';

function workloadEntry(
  source: Source,
  fields: TemplateFields,
  podSpec: Fields,
  control: Control,
  key?: FieldKey,
): WorkloadEntry {
  const { uid, kind, name } = source.identity;
  const observation: WorkloadObservation = defined({
    uid,
    kind,
    name,
    role: 'workload',
    createdAt: source.createdAt,
    generation: source.generation,
    templateHash: templateHashOf(fields),
    fieldHashes: fieldHashesOf(fields, source.identity, control, key),
    templateKey: ONLY_TEMPLATE,
    images: imagesOf(podSpec),
    ...declarationsOf(source),
    control,
  });
  return {
    ...source.identity,
    ...placementOf(source),
    type: 'workload',
    observation,
    claims: claimsOf(podSpec),
  };
}

/** `counted` is for where no pods can be seen. Elsewhere the counts are left out, as they change with every pod. */
export function extractReplicated(
  source: Source,
  facts: ReplicaFacts,
  counted: boolean,
  key?: FieldKey,
): WorkloadEntry {
  const { control, counts, serial, progressOf } = facts;
  if (counted) Object.assign(control, { counts, unfinished: flag(control.unfinished ?? facts.denied) });
  const template = child(source.spec, 'template');
  const fields = podTemplateFields(template);
  // A Rollout may borrow its template from a Deployment, and then shows a change only by its pods' hash.
  if (source.spec.workloadRef) fields.push(['workloadRef', text(source.status, 'currentPodHash') ?? '']);
  const entry = workloadEntry(source, fields, child(template, 'spec'), defined(control), key);
  const { observation } = entry;
  observation.templateKey = facts.templateKey;
  if (source.dump) observation.changedAt = latest(observation.changedAt, facts.progressAt);
  const labels = labelPairs(child(template, 'metadata', 'labels'));
  const onlyEventsTell = source.identity.kind === 'StatefulSet' || source.identity.kind === 'DaemonSet';
  return {
    ...entry,
    labels,
    serial,
    progressOf,
    short: flag(onlyEventsTell && counts.total < control.wanted),
  };
}

export function extractJob(source: Source, key?: FieldKey): WorkloadEntry {
  const template = child(source.spec, 'template');
  const control = jobControl(source);
  const entry = workloadEntry(source, podTemplateFields(template), child(template, 'spec'), control, key);
  return { ...entry, short: flag(lacksPods(source, control)) };
}

export function extractCronJob(source: Source, key?: FieldKey): WorkloadEntry {
  const template = child(source.spec, 'jobTemplate', 'spec', 'template');
  return workloadEntry(
    source,
    podTemplateFields(template),
    child(template, 'spec'),
    scheduleControl(source),
    key,
  );
}

/** The cluster fills in much of a pod's spec as it goes, and its owner can change only the images. */
export function extractBarePod(source: Source, finite: boolean): WorkloadEntry {
  const fields = fieldsOf({ images: imagesOf(source.spec) });
  const entry = workloadEntry(source, fields, source.spec, { type: 'pod' });
  return finite ? entry : { ...entry, labels: labelPairs(source.labels) };
}

const SCALING_FIELDS = ['replicas', 'instances', 'suspend', 'paused'];

export function extractCustom(source: Source, kindAndGroup: string, key?: FieldKey): WorkloadEntry {
  const control = { type: 'reported', readiness: customReadiness(source, kindAndGroup) } as const;
  return workloadEntry(source, fieldsOf(source.spec, '', SCALING_FIELDS), {}, control, key);
}

export function extractOwnedReplicaSet(source: Source, ownerUid: string): PartEntry {
  const { identity, labels, annotations, spec, createdAt } = source;
  return {
    ...identity,
    type: 'part',
    ownerUid,
    createdAt,
    templateHash: spec.template ? templateHashOf(podTemplateFields(child(spec, 'template'))) : undefined,
    templateKey:
      text(labels, 'rollouts-pod-template-hash') ?? text(labels, 'pod-template-hash') ?? identity.name,
    serial: text(annotations, 'deployment.kubernetes.io/revision'),
  };
}

export function extractOwnedJob(source: Source, ownerUid: string): PartEntry {
  const control = jobControl(source);
  const { identity, createdAt } = source;
  return { ...identity, type: 'part', ownerUid, createdAt, control, short: flag(lacksPods(source, control)) };
}

export function extractRevision(
  { identity, object, labels, createdAt }: Source,
  ownerUid: string,
): PartEntry {
  return {
    ...identity,
    type: 'part',
    ownerUid,
    createdAt,
    templateHash: templateHashOf(podTemplateFields(child(object, 'data', 'spec', 'template'))),
    templateKey: text(labels, 'controller-revision-hash'),
    serial: integer(object, 'revision')?.toString(),
  };
}
