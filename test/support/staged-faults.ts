import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import { decideRegistration } from '#domain/cluster/decide';
import { decideIntent } from '#domain/deployment/decide/intent';
import { decideSkip } from '#domain/deployment/decide/report';
import { HOUR_MS } from '#domain/time';
import { PROCESS_CLOCK } from '#engine/clock';
import { decideOnLast } from '#engine/write/append-facts';
import { ClusterCommands } from '#engine/write/cluster-commands';
import { DeploymentCommands } from '#engine/write/deployment-commands';
import type { EventLog } from '#events/event-log';
import { eventually } from './eventually.js';
import { healthyReport } from './observations.js';
import { TestReporter } from './reporter.js';
import type { TestServer } from './server.js';

const CLUSTER = 'faulty';
const origin = { actor: { kind: 'SYSTEM', name: 'test' } } as const;

/**
 * Brings about the events of a wrong clock, a skipped report and a lost one, by writing to a running server's log as
 * a faulty server would. The clock concerns every cluster, so this goes first.
 */
export async function stagedFaults(server: TestServer, log: EventLog) {
  const ahead = { ...PROCESS_CLOCK, now: () => Date.now() + HOUR_MS };
  const intent = {
    work: [],
    images: ['registry.example/early:1'],
    retrySafe: true,
    deadlines: DEFAULT_DEADLINES,
  };
  const saved = { load: async () => new Map(), listed: async () => ({ ids: [], position: null }) };
  await new DeploymentCommands(log, saved, ahead).decide(`${CLUSTER}/shop/early`, origin, (state) =>
    decideIntent(state, intent, () => false),
  );
  const identity = {
    clusterUid: `uid-of-${CLUSTER}`,
    agentVersion: 'test',
    kubernetesVersion: null,
    recording: false,
  };
  await new ClusterCommands(log, HOUR_MS, ahead).decide(CLUSTER, origin, (state) =>
    decideRegistration(state, identity),
  );
  await eventually(
    async () => (await log.readLast(`deployment-${CLUSTER}/shop/early`)).type === 'DeadlinesMoved',
  );

  const agent = await TestReporter.register(server, CLUSTER);
  await agent.snapshot([healthyReport()]);
  await decideOnLast(log, `deployment-${CLUSTER}/shop/web`, origin, PROCESS_CLOCK, (last) =>
    decideSkip(last, { epoch: agent.epoch, sequence: 2 }),
  );
  await server.graphql(`mutation {
    confirmView(input: {cluster: "${CLUSTER}", epoch: ${agent.epoch}, sequence: 2, viewAt: "${new Date().toISOString()}"}) { resync }
    retireCluster(name: "${CLUSTER}") { name }
  }`);
}
