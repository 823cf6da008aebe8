import type { Sql } from '#database/database';
import { countAutomaticSince, hasAutomaticSince } from '#database/operational/diagnostics';
import { PROJECTED_CHANNEL } from '#database/read-models/schema';
import type { Position } from '#domain/events/envelope';
import { splitDeploymentId } from '#domain/identifiers';
import type { Status } from '#domain/status/status';
import { type Instant, MINUTE_MS, SECOND_MS } from '#domain/time';
import { type DiagnosticsSettings, queueDiagnostics, readDiagnosticsSettings } from '#host/diagnostics';
import type { Host } from '#host/host';
import { pause } from '#timing/pause';
import { Wakeup } from '#timing/wakeup';

/** A failure older than this is history being replayed, and its pods have moved on. */
const RECENT_MS = 2 * MINUTE_MS;
const MAX_ROWS_PER_LOOK = 5000;
const POLL_MS = 5 * SECOND_MS;
/** Under load the projector commits many times a second. */
const LEAST_PAUSE_MS = 200;

interface Failure {
  deploymentId: string;
  revision: number;
  at: Instant;
  status: string;
}

/** A projector duty: asks for a bundle when a revision turns `FAILED` or `DEGRADED`, while its pods are still there. */
export async function diagnoseFailures(host: Host, signal: AbortSignal): Promise<void> {
  const settings = readDiagnosticsSettings(host.settings.env);
  const wakeup = new Wakeup();
  const stopListening = host.database.listen(PROJECTED_CHANNEL, wakeup.ring);
  // No checkpoint is needed: after a takeover the bundles already taken tell which failures were seen.
  let seen: Position = '';
  try {
    while (!signal.aborted) {
      const latest = await latestPosition(host.database);
      if (latest !== seen && settings.automaticPerMinute > 0) {
        await diagnoseEach(host, settings, await failuresBetween(host, seen, latest));
      }
      seen = latest;
      await pause(LEAST_PAUSE_MS, signal);
      await wakeup.wait(POLL_MS, signal);
    }
  } finally {
    stopListening();
  }
}

async function diagnoseEach(host: Host, settings: DiagnosticsSettings, failures: Failure[]): Promise<void> {
  const { database } = host;
  const allowances = new Map<string, number>();
  for (const { deploymentId, revision, at } of failures.filter(reachedTheCluster)) {
    const { cluster } = splitDeploymentId(deploymentId);
    const allowance =
      allowances.get(cluster) ??
      settings.automaticPerMinute -
        (await countAutomaticSince(database, cluster, host.clock.now() - MINUTE_MS));
    allowances.set(cluster, allowance);
    if (allowance <= 0) continue;
    if (await hasAutomaticSince(database, deploymentId, revision, at - settings.automaticIntervalMs))
      continue;
    allowances.set(cluster, allowance - 1);
    const actor = { kind: 'SYSTEM', name: 'diagnostics' } as const;
    await queueDiagnostics(host, settings, { deploymentId, actor, failedRevision: revision }).catch(
      (error: unknown) => host.logger.warn({ err: error, deploymentId }, 'cannot ask for diagnostics'),
    );
  }
}

/** A failed build has no pods to look at. */
function reachedTheCluster(failure: Failure): boolean {
  const { observed, stage } = JSON.parse(failure.status) as Status;
  return observed && stage !== 'QUEUE' && stage !== 'BUILD';
}

async function latestPosition(sql: Sql): Promise<Position> {
  const [row] = await sql.query<{ position: Position | null }>(
    'SELECT max(position) AS position FROM read_models.status_history',
  );
  return row?.position ?? '';
}

function failuresBetween(host: Host, after: Position, through: Position): Promise<Failure[]> {
  return host.database.query<Failure>(
    `SELECT deployment_id AS "deploymentId", revision, at, status FROM (
       SELECT * FROM read_models.status_history WHERE position > $1 AND position <= $2
       ORDER BY position DESC LIMIT ${MAX_ROWS_PER_LOOK}
     ) latest
     WHERE transition AND phase IN ('FAILED', 'DEGRADED') AND at > $3 ORDER BY position`,
    [after, through, host.clock.now() - RECENT_MS],
  );
}
