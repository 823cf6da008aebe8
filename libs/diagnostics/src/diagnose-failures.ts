import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { Database, type Sql } from '#database/database';
import type { Position } from '#domain/events/envelope';
import { splitDeploymentId } from '#domain/identifiers';
import type { Status } from '#domain/status/status';
import { type Instant, MINUTE_MS, SECOND_MS } from '#domain/time';
import { Clock } from '#engine/clock';
import { Duty } from '#host/duty';
import { PROJECTED_CHANNEL } from '#read-models/statuses/schema';
import { pause } from '#timing/pause';
import { Wakeup } from '#timing/wakeup';
import { DiagnosticsQueue } from './diagnostics-queue.js';
import { DiagnosticsRepository } from './diagnostics.repository.js';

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

/** Asks for a bundle when a revision turns `FAILED` or `DEGRADED`, or an app goes down behind one that waits, while its pods are still there. */
@Injectable()
export class DiagnoseFailures extends Duty {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly queue: DiagnosticsQueue,
    private readonly requests: DiagnosticsRepository,
  ) {
    super();
  }

  async run(signal: AbortSignal): Promise<void> {
    const {
      clock,
      database,
      queue: { settings },
    } = this;
    const wakeup = new Wakeup();
    const stopListening = database.listen(PROJECTED_CHANNEL, wakeup.wake);
    // No checkpoint is needed: after a takeover the bundles already taken tell which failures were seen.
    let seen: Position = '';
    try {
      while (!signal.aborted) {
        const latest = await latestPosition(database);
        if (latest !== seen && settings.automaticPerMinute > 0) {
          await this.diagnoseEach(await failuresBetween(database, seen, latest, clock.now()));
        }
        seen = latest;
        await pause(LEAST_PAUSE_MS, signal);
        await wakeup.wait(POLL_MS, signal);
      }
    } finally {
      stopListening();
    }
  }

  private async diagnoseEach(failures: Failure[]): Promise<void> {
    const { clock, logger, queue, requests } = this;
    const { settings } = queue;
    const allowances = new Map<string, number>();
    for (const { deploymentId, revision, at } of failures.filter(reachedTheCluster)) {
      const { cluster } = splitDeploymentId(deploymentId);
      const allowance =
        allowances.get(cluster) ??
        settings.automaticPerMinute - (await requests.countAutomatic({ cluster }, clock.now() - MINUTE_MS));
      allowances.set(cluster, allowance);
      if (allowance <= 0) continue;
      if ((await requests.countAutomatic({ deploymentId, revision }, at - settings.automaticIntervalMs)) > 0)
        continue;
      allowances.set(cluster, allowance - 1);
      const actor = { kind: 'SYSTEM', name: 'diagnostics' } as const;
      await queue
        .add({ deploymentId, actor, failedRevision: revision })
        .catch((error: unknown) => logger.warn({ err: error, deploymentId }, 'cannot ask for diagnostics'));
    }
  }
}

/** A failed build has no pods to look at. */
function reachedTheCluster(failure: Failure): boolean {
  const { observed, stage, health } = JSON.parse(failure.status) as Status;
  return observed && (health === 'FAILING' || (stage !== 'QUEUE' && stage !== 'BUILD'));
}

/** Only recent statuses matter here, and those are not packed. */
async function latestPosition(sql: Sql): Promise<Position> {
  const [row] = await sql.query<{ position: Position | null }>(
    'SELECT max(position) AS position FROM read_models.status_history',
  );
  return row?.position ?? '';
}

function failuresBetween(sql: Sql, after: Position, through: Position, now: Instant): Promise<Failure[]> {
  return sql.query<Failure>(
    `SELECT deployment_id AS "deploymentId", revision, at, status FROM (
       SELECT * FROM read_models.status_history WHERE position > $1 AND position <= $2
       ORDER BY position DESC LIMIT ${MAX_ROWS_PER_LOOK}
     ) latest
     WHERE transition AND at > $3 AND (phase IN ('FAILED', 'DEGRADED') OR (
       health = 'FAILING' AND previous_health IN ('HEALTHY', 'DEGRADED') AND phase NOT IN ('APPLYING_RUNTIME_STATE', 'STARTING')
     )) ORDER BY position`,
    [after, through, now - RECENT_MS],
  );
}
