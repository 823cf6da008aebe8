import { badInput } from '#domain/errors';
import { isDeploymentName, isSlug } from '#domain/identifiers';
import { MAX_DETAIL_CHARS, MAX_WORD_CHARS } from '#domain/observations/note';
import type { Coverage, DeploymentReport, PodReport } from '#domain/observations/report';
import { DEADLINE_NAMES } from '#domain/runtime/deadlines';
import { z } from 'zod';
import { listOf, textRecord } from './first-fault.js';

const MAX_NAME_CHARS = 512;
/** The work of binding them to a revision grows with the square of their number. */
const MAX_WORKLOADS = 500;
const MAX_COUNT = 2 ** 31 - 1;
/** The last instant of the year 9999. */
const MAX_INSTANT = 253_402_300_799_999;

const isStorable = (value: string): boolean => !value.includes('\0') && value.isWellFormed();
const text = (maxChars: number): z.ZodString =>
  z.string().max(maxChars).refine(isStorable, 'must not hold NUL or half a surrogate pair');

const name = text(MAX_NAME_CHARS);
const id = name.min(1).refine((value) => !(value in Object.prototype), 'is a reserved word');
const word = text(MAX_WORD_CHARS);
const detail = text(MAX_DETAIL_CHARS).optional();
const count = z.int().min(0).max(MAX_COUNT);
const instant = z.int().min(0).max(MAX_INSTANT).optional();
const durationMs = z.int().min(0).optional();
const flag = z.boolean().optional();

const note = z.object({ word, detail, at: instant });
const readiness = z.object({
  state: z.enum(['READY', 'PENDING', 'AWAITING_ADDRESS', 'FAILED', 'PAUSED', 'UNKNOWN']),
  word: word.optional(),
  detail,
  at: instant,
});

const container = z.object({
  name,
  image: name,
  role: z.enum(['init', 'sidecar']).optional(),
  state: z.enum(['waiting', 'running', 'terminated']),
  ready: z.boolean(),
  restarts: count,
  startedAt: instant,
  waiting: note.optional(),
  exit: note.extend({ code: z.int32(), ranMs: durationMs, probeKilled: flag }).optional(),
});

const pod = z.object({
  uid: id,
  name,
  workloadUid: id,
  templateKey: name,
  phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown']),
  ready: z.boolean(),
  containers: listOf(container),
  createdAt: instant,
  startedAt: instant,
  readyChangedAt: instant,
  node: name.optional(),
  nodeLost: flag,
  terminating: flag,
  finite: flag,
  unschedulable: note.optional(),
  ended: note.optional(),
  warning: note.optional(),
  probeDelayMs: durationMs,
  startupBudgetMs: durationMs,
});

const run = {
  suspended: flag,
  rejection: note.optional(),
  result: note.extend({ succeeded: z.boolean() }).optional(),
};

const control = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('replicas'),
    wanted: count,
    unseen: flag,
    hold: z.enum(['ROLLOUT_PAUSED', 'PARTITIONED', 'AWAITING_POD_DELETION']).optional(),
    partition: count.optional(),
    completed: flag,
    rejection: note.optional(),
    stalled: note.optional(),
    unfinished: flag,
    oldOnStandby: flag,
    minReadyMs: durationMs,
    counts: z.object({ total: count, updated: count, ready: count }).optional(),
  }),
  z.object({ type: z.literal('job'), ...run }),
  z.object({ type: z.literal('schedule'), ...run }),
  z.object({ type: z.literal('reported'), route: flag, readiness }),
  z.object({ type: z.literal('pod') }),
]);

const observed = { uid: id, kind: name, name, createdAt: instant };

const resource = z.discriminatedUnion('role', [
  z.object({
    ...observed,
    role: z.literal('workload'),
    generation: z.int().min(0),
    templateHash: name,
    fieldHashes: textRecord(name),
    templateKey: name.optional(),
    images: listOf(name),
    manager: name.optional(),
    declaredRevision: count.optional(),
    declaredSource: text(MAX_DETAIL_CHARS).optional(),
    declaredContent: name.optional(),
    stack: name.optional(),
    release: name.optional(),
    deleting: flag,
    changedAt: instant,
    deadlines: z.partialRecord(z.enum(DEADLINE_NAMES), z.int().min(0)).optional(),
    control,
  }),
  z.object({ ...observed, role: z.enum(['route', 'support']), readiness }),
]);

const namespace = z.string().refine(isSlug, 'is not the name of a namespace');

const podReport = z.object({
  namespace,
  name: z.string().refine(isDeploymentName, 'is not the name of a deployment'),
  pods: listOf(pod).optional(),
  removedPods: listOf(id).optional(),
  podUids: listOf(id).optional(),
  continued: flag,
});

const blindSpot = z.object({
  kind: name,
  cause: z.enum(['FORBIDDEN', 'UNREADABLE', 'NOT_WATCHED', 'NOT_IN_INPUT']),
  detail,
});

const podReports = listOf(podReport);
const resources = listOf(resource).refine(
  (all) => all.filter(({ role }) => role === 'workload').length <= MAX_WORKLOADS,
  `a deployment may have at most ${MAX_WORKLOADS} workloads`,
);
const deploymentReports = listOf(podReport.extend({ resources, blindSpots: listOf(blindSpot).optional() }));

const coverage = z.object({
  namespaces: listOf(namespace).nullable(),
  kinds: listOf(name),
  unlisted: listOf(
    z.object({ kind: name, namespace: namespace.nullable(), detail: text(10 * MAX_DETAIL_CHARS) }),
  ),
});

/** Fields that a newer agent adds are dropped, so that nothing unchecked reaches the log. */
function parse<T>(schema: z.ZodType<T>, json: unknown, field: string): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = (issue?.path ?? []).map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  throw badInput(`${field}${path.join('')}`.slice(0, MAX_NAME_CHARS), issue?.message ?? 'is not valid');
}

export const parseDeploymentReports = (json: unknown): DeploymentReport[] =>
  parse(deploymentReports, json, 'deployments');
export const parsePodReports = (json: unknown): PodReport[] => parse(podReports, json, 'deployments');
export const parseCoverage = (json: unknown): Coverage => parse(coverage, json, 'coverage');
