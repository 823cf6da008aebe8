import { saveDeployment, type DeploymentState } from '#domain/deployment/state';
import { deploymentStream } from '#domain/events/streams';
import {
  addFigures,
  FIGURES_KEPT_MS,
  NO_FIGURES,
  type PastFigures,
} from '#domain/service-report/past-figures';
import type { Records } from '#domain/service-report/service-report';
import type { Serving } from '#domain/service-report/serving';
import type { Instant } from '#domain/time';
import type { Row } from '../fold/rows.js';
import type { Member } from '#domain/incidents/member';
import type { MemoryReadModels } from '../memory/memory-read-models.js';
import type { DeploymentBaseline } from './baseline.js';

/** Of one deployment's trimmed time. Those of the revisions that its state holds count among them. */
export const KEYS_KEPT = 1000;

interface Cut {
  before: Instant;
  history: Row<'status_history'>[];
  members: Member[];
  gaps: Records['gaps'];
}

/** From read models that stand at the cut. Undefined for a deployment that could not be folded. */
export async function deploymentBaseline(
  models: MemoryReadModels,
  id: string,
  cut: Cut,
): Promise<DeploymentBaseline | undefined> {
  const { state, status = null, openDecision = [] } = (await models.load([id])).get(id) ?? {};
  if (!state) return undefined;
  const { members } = cut;
  return {
    saved: saveDeployment(state),
    status,
    pods: [...state.runtime.pods.values()],
    revisions: [...state.revisions.values()],
    openDecision,
    members: members.filter(({ endedAt }) => endedAt === null),
    keys: models.rows('idempotency_keys', id).slice(-KEYS_KEPT),
    // With no position, no subscription or webhook sends it.
    history: cut.history.map((row) => ({ ...row, position: '' })),
    serving: models.rows('serving', id).slice(-1),
    backups: models.rows('tasks', id).filter(({ kept_until }) => (kept_until ?? 0) > cut.before),
    figures: figuresOf(models, state, cut),
  };
}

function figuresOf(
  models: MemoryReadModels,
  { id, revisions }: DeploymentState,
  { before, gaps, members }: Cut,
): PastFigures {
  const [earlier] = models.rows('baselines', deploymentStream(id));
  const serving = models.rows('serving', id);
  const period = {
    from: Math.max(earlier?.before ?? serving[0]?.at ?? before, before - FIGURES_KEPT_MS),
    to: before,
  };

  const spans: Records['spans'] = [];
  let to = before;
  for (const row of serving.toReversed()) {
    const from = Math.max(row.at, period.from);
    if (from >= to) continue;
    const state = row.serving as Serving;
    if (state !== 'IDLE') spans.push({ deploymentId: id, stack: '', serving: state, from, to });
    to = from;
  }

  const recovered = Map.groupBy(
    members.filter(({ outcome }) => outcome === 'RECOVERED'),
    ({ endedAt }) => endedAt ?? 0,
  );
  return addFigures(earlier?.figures ? (JSON.parse(earlier.figures) as PastFigures) : NO_FIGURES, period, {
    spans,
    gaps,
    // A revision that is held can still change, so reports read it from its row.
    releases: models
      .rows('revisions', id)
      .filter(({ number }) => !revisions.has(number))
      .map((row) => [
        row.number,
        row.changed_at,
        row.ended_at,
        row.release,
        row.rollback,
        row.marks.toWellFormed(),
      ]),
    recoveries: [...recovered].map(([endedAt, ended]) => [
      Math.min(...ended.map(({ startedAt }) => startedAt)),
      endedAt,
    ]),
  });
}
