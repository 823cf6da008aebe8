import {
  claimWebhookCursor,
  loadConversations,
  readWebhookCursor,
  savePlan,
} from '#database/operational/webhooks/conversations';
import { DELIVERIES_CHANNEL } from '#database/operational/webhooks/deliveries';
import { WebhookTarget } from '#database/operational/webhooks/webhook.entity';
import { feedCursorAfter, readChanges } from '#database/read-models/changes-feed';
import { pageById } from '#database/read-models/statuses';
import { namesCluster, touchesCluster } from '#domain/access/principal';
import { type Horizon, vantageOf } from '#domain/status/freshness';
import type { Host } from '#host/host';
import { pause } from '#timing/wakeup';
import { Planner } from './planner.js';

const PLAN_EVERY_MS = 500;
const PAGE_CHANGES = 2000;

/** Turns transitions and silences into queued deliveries. Its cursor is the log's, so a rebuild repeats nothing. */
export async function planNotifications(host: Host, signal: AbortSignal, leaseToken: number): Promise<void> {
  if (!(await claimWebhookCursor(host.database, leaseToken, feedCursorAfter(await host.log.head())))) return;
  while (!signal.aborted) {
    const caughtUp = await planRound(host, leaseToken);
    if (caughtUp) await pause(PLAN_EVERY_MS, signal);
  }
}

async function planRound(host: Host, writer: number): Promise<boolean> {
  const { database } = host;
  // Never kept in memory: after a restore, the positions that it had passed are given to new events.
  const from = await readWebhookCursor(database);
  const horizon = await host.horizon();
  const logHead = await host.log.head();
  if (!from || (logHead ?? '') < from.position)
    throw new Error('The log has been replaced under the webhook cursor');
  const targets = await database.orm.manager.find(WebhookTarget);
  const head = (horizon.position ?? '') > from.position ? feedCursorAfter(horizon.position) : from;

  // With no target, one change is enough to show that the cursor must move.
  const limit = targets.length > 0 ? PAGE_CHANGES : 1;
  const changes = await readChanges(database, from, { limit, through: horizon.position });
  const cut = changes[PAGE_CHANGES - 1];
  // A grace period ends only as far as the log is known: a later event may show that the state did not last.
  const known = cut?.at ?? (horizon.position === logHead ? horizon.now : horizon.projectedThrough);
  const subjects = [
    ...horizon.clusters.keys(),
    ...changes.flatMap(({ status, cause }) => (cause ? [status.id] : [])),
  ];
  const planner = new Planner(targets, await loadConversations(database, subjects, known));

  for (const change of changes) planner.noteChange(change);
  await noteClusters(host, planner, targets, horizon);
  planner.speak(known);

  const cursor = cut ? { position: cut.position, step: cut.step } : head;
  const plan = {
    now: horizon.now,
    from,
    cursor,
    conversations: planner.changedConversations(),
    deliveries: planner.deliveries,
  };
  if (changes.length + plan.conversations.length + plan.deliveries.length > 0) {
    if (!(await savePlan(database, writer, plan)))
      throw new Error('The webhook cursor has another owner, or was reset');
    if (plan.deliveries.length > 0) database.notify(DELIVERIES_CHANNEL);
  }
  return !cut;
}

async function noteClusters(
  host: Host,
  planner: Planner,
  targets: WebhookTarget[],
  horizon: Horizon,
): Promise<void> {
  for (const [cluster, standing] of horizon.clusters) {
    const silence = vantageOf(horizon, cluster).clusterSilence;
    // While the projector is behind, it cannot tell whether the cluster spoke.
    if (!standing.agent || silence?.reason === 'PROJECTOR_STALLED') continue;
    for (const target of targets) {
      if (!target.phases.includes('UNKNOWN') || !touchesCluster(target.scopes, cluster)) continue;
      if (silence && !(await hasStakeIn(host, target, cluster, horizon))) continue;
      planner.noteCluster(target, cluster, silence, horizon.now);
    }
  }
}

async function hasStakeIn(
  host: Host,
  { stack, scopes }: WebhookTarget,
  cluster: string,
  horizon: Horizon,
): Promise<boolean> {
  return (
    (stack === null && namesCluster(scopes, cluster)) ||
    (await pageById(host.database, { filter: { cluster, stack }, scopes, horizon }, '', 1)).length > 0
  );
}
