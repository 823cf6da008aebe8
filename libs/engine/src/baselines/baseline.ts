import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import { noEffects } from '#domain/deployment/effects';
import { judgeAndRecord } from '#domain/deployment/evolve';
import { restoreDeployment, type DeploymentState, type SavedDeployment } from '#domain/deployment/state';
import type { RecordedEvent } from '#domain/events/envelope';
import { baselineStream, parseStream } from '#domain/events/streams';
import {
  RETENTION_STREAM,
  writtenTrim,
  type BaselinePart,
  type Trim,
  type WrittenTrim,
} from '#domain/events/trims';
import type { Coverage } from '#domain/evidence/report';
import type { Revision } from '#domain/revisions/revision';
import type { TrackedPod } from '#domain/runtime/tracked-pod';
import type { PastFigures } from '#domain/service-report/past-figures';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { Status } from '#domain/status/status';
import type { EventLog } from '#events/event-log';
import type { Row } from '../fold/rows.js';
import type { Member } from '#domain/incidents/member';

/** Raise it when the shape of a baseline or of a saved state changes, and convert older ones in `parse`. */
const FORMAT = 1;
/** So that a dozen parts fit one append, whatever their characters. */
const PART_CHARACTERS = 20_000;

export interface DeploymentBaseline {
  saved: SavedDeployment;
  status: Status | null;
  pods: TrackedPod[];
  revisions: Revision[];
  openDecision: string[];
  /** Those that had not ended. */
  members: Member[];
  keys: Row<'idempotency_keys'>[];
  /** Its last transition, and its last status if that was none. */
  history: Row<'status_history'>[];
  serving: Row<'serving'>[];
  /** Those that had not expired. */
  backups?: Row<'tasks'>[];
  figures: PastFigures;
}

/** All that a fold needs of a stream's events up to `version`. */
export interface Baseline extends Trim {
  version: number;
  rulesVersion: number;
  deployment?: DeploymentBaseline;
  cluster?: ProjectedCluster;
  /** Reports of the trimmed time rest on them. */
  gaps?: Row<'gaps'>[];
}

export interface StoredBaseline extends Baseline {
  /** The version of its first part. */
  storedAt: number;
}

export function partsOfBaseline({ cluster, ...baseline }: Baseline): BaselinePart[] {
  const coverage = cluster?.snapshot?.coverage;
  const text = JSON.stringify({
    format: FORMAT,
    ...baseline,
    cluster: cluster && { ...cluster, snapshot: cluster.snapshot && { epoch: cluster.snapshot.epoch } },
  });
  return Array.from({ length: Math.ceil(text.length / PART_CHARACTERS) }, (_, part) => ({
    type: 'BaselinePart',
    data: {
      trim: baseline.number,
      version: baseline.version,
      part,
      text: text.slice(part * PART_CHARACTERS, (part + 1) * PART_CHARACTERS),
      ...(part === 0 && coverage && { coverage }),
    },
  }));
}

/** By stream: its latest baseline that is whole, and of no later trim than `lastTrim`. */
export async function readBaselines(
  log: Pick<EventLog, 'readStreams'>,
  streams: Iterable<string>,
  lastTrim = Infinity,
): Promise<Map<string, StoredBaseline>> {
  const tails = [...streams].map((stream) => ({ stream: baselineStream(stream), afterVersion: 0 }));
  const baselines = new Map<string, StoredBaseline>();
  for (const [stream, events] of await log.readStreams(tails)) {
    const parts = events.filter(
      (event): event is RecordedEvent<BaselinePart> => event.type === 'BaselinePart',
    );
    const last = parts
      .filter(({ endsDecision, data }) => endsDecision && data.trim <= lastTrim)
      .sort((a, b) => a.data.trim - b.data.trim)
      .at(-1);
    const baseline =
      last &&
      parse(
        parts.filter(({ version }) => version <= last.version && version >= last.version - last.data.part),
      );
    if (baseline) baselines.set(parseStream(stream).subject, baseline);
  }
  return baselines;
}

/** Null if it is damaged or of a later release. The hole that it leaves then makes its deployment `UNKNOWN`. */
function parse(parts: RecordedEvent<BaselinePart>[]): StoredBaseline | null {
  const [first] = parts;
  if (!first) return null;
  try {
    const { format, ...baseline } = JSON.parse(parts.map(({ data }) => data.text).join('')) as Baseline & {
      format: number;
    };
    if (format !== FORMAT) return null;
    const { version, coverage, imported } = first.data;
    if (baseline.cluster?.snapshot) baseline.cluster.snapshot.coverage = coverage as Coverage;
    if (imported) renumber(baseline, version - baseline.version);
    return { ...baseline, storedAt: first.version };
  } catch {
    return null;
  }
}

/** An import numbers each stream from 1, and gives every event another position. */
function renumber(baseline: Baseline, by: number): void {
  const {
    saved,
    keys = [],
    history = [],
    serving = [],
    members = [],
    backups = [],
  } = baseline.deployment ?? {};
  for (const versioned of [baseline, baseline.cluster, saved, ...keys, ...history, ...serving])
    if (versioned) versioned.version += by;
  for (const backup of backups) backup.ended_version = (backup.ended_version ?? 0) + by;
  // It sorts before every position of this log.
  for (const member of members) member.position = `-${member.position}`;
}

/** A status of other rules is judged again, as its deployment may have no further event. */
export function stateOfBaseline(baseline: DeploymentBaseline, rulesVersion: number): DeploymentState {
  const state = restoreDeployment(baseline);
  if (rulesVersion !== RULES_VERSION && !state.decisionOpen)
    judgeAndRecord(state, state.lastRecordedAt, noEffects());
  return state;
}

export async function readWrittenTrim(log: Pick<EventLog, 'readLast'>): Promise<WrittenTrim | null> {
  return writtenTrim(await log.readLast(RETENTION_STREAM));
}
