import type { Sql } from '#database/database';
import { logWithin } from '#database/store';
import type { RecordedEvent } from '#domain/events/envelope';
import { baselineStream, clusterStream, deploymentStream } from '#domain/events/streams';
import { RETENTION_STREAM, type TrimStarted, type WrittenTrim } from '#domain/events/trims';
import { JOIN_WITHIN_MS } from '#domain/incidents/open-incidents';
import { FIGURES_KEPT_MS } from '#domain/service-report/past-figures';
import { partsOfBaseline } from '#engine/baselines/baseline';
import { PastFold } from '#engine/baselines/past-fold';
import { decideOnLast } from '#engine/write/append-facts';
import { readGaps } from '#read-models/on-call/report-records';
import { lockSideSchemas } from '#read-models/rebuild/side-schema';
import { readBaselineVersions } from '#read-models/statuses/baselines';
import { findLastOlder } from './find-cut.js';
import { inSteps, RETENTION_ORIGIN, STEP, type TrimContext } from './steps.js';

/** It deletes nothing, and can begin again at any point: the same trim always takes the same events. */
export async function writeBaselines(
  { database, engine, signal }: TrimContext,
  started: RecordedEvent<TrimStarted>,
): Promise<WrittenTrim> {
  const { number, before, newest, previous } = started.data;
  const trim = { number, before };
  const erasures = await countErasures(database);
  const last = started.data.through ?? (await findLastOlder(database, newest + 1, started.recordedAt)) ?? '';
  const through = last > (previous?.through ?? '') ? last : (previous?.through ?? null);

  const ages = await engine.readAges();
  const moving = await database.query<{ id: string }>(
    `SELECT deployment_id AS id FROM read_models.incident_members WHERE started_at BETWEEN $1::bigint - $2 AND $1
     UNION SELECT deployment_id FROM read_models.tasks WHERE kept_until <= $3`,
    [previous?.before ?? 0, 2 * JOIN_WITHIN_MS, before],
  );
  const related = [
    ...ages.clusters.keys().map(clusterStream),
    ...moving.map(({ id }) => deploymentStream(id)),
  ];
  const fold = new PastFold(
    engine.log,
    previous,
    previous && !previous.through ? await readBaselineVersions(database) : undefined,
  );
  await fold.foldThrough(through ?? '', related, signal);

  const gaps = await readGaps(database, ages, { from: trim.before - FIGURES_KEPT_MS, to: trim.before });
  for await (const step of inSteps(fold.baselines(trim, gaps), signal)) {
    await database.transaction(async (sql) => {
      await lockSideSchemas(sql);
      if ((await countErasures(sql)) !== erasures)
        throw new Error('An erasure came between, so the trim begins again');
      const log = logWithin(sql, engine.log);
      if ((await log.readLast(RETENTION_STREAM))?.id !== started.id)
        throw new Error('Another projector has gone on with the trim');
      await Promise.all(
        step.map(([stream, baseline]) =>
          decideOnLast(log, baselineStream(stream), RETENTION_ORIGIN, engine.clock, () =>
            partsOfBaseline(baseline),
          ),
        ),
      );
    }, STEP);
  }
  return { ...trim, through };
}

async function countErasures(sql: Sql): Promise<number> {
  const [head] = await sql.query<{ erasures: number }>('SELECT erasures FROM log_head');
  return head?.erasures ?? 0;
}
