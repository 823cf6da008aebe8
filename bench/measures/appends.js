import { randomUUID } from 'node:crypto';
import { openStore } from '#database/store';
import { snapshotReports } from '../cluster/objects.js';
import { createDatabase } from '../support/candor.js';
import { createRawEvents, insertOne } from '../support/raw-sql.js';
import { elapsedMs, repeat, result } from '../support/report.js';

const WRITERS = 16;

export async function appends({ scope, postgresUrl, plan }) {
  const { url, pool } = await createDatabase(scope, postgresUrl);
  const store = await openStore({ databaseUrl: url });
  scope.defer(() => store.close());
  await createRawEvents(pool);

  const eventsEach = Math.round(plan.burstDeployments / 8);
  const data = { epoch: 1, sequence: 1, pod: snapshotReports(1)[0].pods[0] };
  const actor = { kind: 'AGENT', name: 'bench' };
  async function perSecond(write) {
    const writer = async () => {
      const stream = `deployment-bench/shop/${randomUUID()}`;
      for (let version = 1; version <= eventsEach; version += 1) {
        const [id, at] = [randomUUID(), Date.now()];
        await write({
          id,
          stream,
          version,
          type: 'PodObserved',
          data,
          actor,
          correlationId: id,
          recordedAt: at,
          occurredAt: at,
          endsDecision: true,
        });
      }
    };
    return (
      (WRITERS * eventsEach * 1000) /
      (await elapsedMs(() => Promise.all(Array.from({ length: WRITERS }, writer))))
    );
  }

  const rounds = await repeat(plan.rounds, async () => [
    await perSecond((event) =>
      store.log.append({ stream: event.stream, expectedVersion: event.version - 1, events: [event] }),
    ),
    await perSecond((event) => insertOne(pool, event)),
  ]);
  const { count } = (await pool.query('SELECT count(*)::integer FROM events')).rows[0];
  if (count !== WRITERS * eventsEach * plan.rounds) throw new Error(`The log holds ${count} events`);
  return [result('Single-event appends from 16 writers', rounds, { atLeast: 1.25, unit: 'events/s' })];
}
