import { randomUUID } from 'node:crypto';
import { snapshotReports } from '../cluster/objects.js';
import { startCandor } from '../support/candor.js';
import { batchesOf } from '../support/raw-sql.js';
import { elapsedMs, median, repeat, result } from '../support/report.js';
import { registerReporter } from '../support/reporter.js';

const READS = 30;
const HISTORY =
  'query ($id: ID!) { statusHistory(deploymentId: $id, first: 50, newestFirst: true) { nodes { at phase reason message } } }';
const PAST = 'query ($id: ID!, $at: DateTime) { deploymentStatus(id: $id, at: $at) { phase message } }';

export async function history({ scope, postgresUrl, plan }) {
  const candor = await startCandor(scope, postgresUrl);
  const reporter = await registerReporter(candor, 'past');
  const reports = snapshotReports(2);
  await reporter.send(reporter.body({ snapshot: true, deployments: reports }));
  const long = await lengthen(candor, reports[0], 100_000);
  const short = await lengthen(candor, reports[1], 1000);
  await candor.projected();
  await candor.indexed();

  const compare = (query) =>
    repeat(plan.rounds, async () => {
      const times = await repeat(READS, async () => [
        await elapsedMs(() => candor.graphql(query, long)),
        await elapsedMs(() => candor.graphql(query, short)),
      ]);
      return [0, 1].map((side) => median(times.map((pair) => pair[side])));
    });
  const { statusHistory } = await candor.graphql(HISTORY, short);
  const { deploymentStatus } = await candor.graphql(PAST, long);
  if (statusHistory.nodes.length < 50 || !deploymentStatus) throw new Error('The history is not there');
  return [
    result('History, 100,000 events against 1,000', await compare(HISTORY), { atMost: 3, unit: 'ms' }),
    result('Past status, 100,000 events against 1,000', await compare(PAST), { atMost: 3, unit: 'ms' }),
  ];
}

/** Appends a pod that comes and goes. Every event changes the status, and every tenth its health too. */
async function lengthen(candor, { namespace, name, pods }, length) {
  const { log } = candor;
  const id = `past/${namespace}/${name}`;
  const { stream, version, actor, correlationId, data: stamp } = await log.readLast(`deployment-${id}`);
  const steps = Array.from({ length: length - version }, (_, step) => step);
  let middle;
  for (const batch of batchesOf(steps, 500)) {
    const at = Date.now();
    if (batch[0] <= length / 2) middle = at;
    const events = batch.map((step) => {
      const [pod] = pods;
      const restarted = { ...pod, readyChangedAt: pod.readyChangedAt + step };
      const fact =
        step % 10 === 0
          ? { type: 'PodRemoved', data: { uid: pod.uid, name: pod.name } }
          : { type: 'PodObserved', data: { pod: restarted } };
      Object.assign(fact.data, { epoch: stamp.epoch, sequence: 2 + step });
      return {
        ...fact,
        id: randomUUID(),
        actor,
        correlationId,
        recordedAt: at,
        occurredAt: at,
        endsDecision: true,
      };
    });
    await log.append({ stream, expectedVersion: version + batch[0], events });
  }
  return { id, at: new Date(middle).toISOString() };
}
