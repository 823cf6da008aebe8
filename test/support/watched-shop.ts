import { afterEach, expect } from '@jest/globals';
import { eventually } from './eventually.js';
import { runningDeployment } from './fake-kubernetes-objects.js';
import { startFakeKubernetes } from './fake-kubernetes.js';
import { ADMIN_TOKEN, spawnCandor, type TestServer } from './server.js';

type Api = Pick<TestServer, 'graphql'>;

const STATUS = `query ($id: ID!) {
  deploymentStatus(id: $id) { phase reason health freshness observedAt desiredRevision podsReady } }`;

/** Gives how to note something that must end after the test. The last to be noted ends first. */
export function cleanupsAfterEach() {
  const cleanups: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });
  return (cleanup: () => unknown) => void cleanups.push(cleanup);
}

/** The cluster `prod`: a fake Kubernetes that runs shop/web and shop/cart, and a real agent that reports it to `url`. */
export async function watchedShop(api: Api, url: string, agentBin?: string) {
  const kubernetes = await startFakeKubernetes();
  const [web, cart] = ['web', 'cart'].map((name) => runningDeployment('shop', name));
  kubernetes.put(...web.objects, ...cart.objects);
  const mutation = 'mutation { createToken(input: {roles: [AGENT], scopes: ["prod"]}) { token } }';
  const { token } = (await api.graphql(mutation, {}, ADMIN_TOKEN)).createToken;
  const args = ['agent', '--cluster', 'prod', '--kubeconfig', kubernetes.kubeconfig, '--no-diagnostics'];
  const agent = spawnCandor(args, { CANDOR_URL: url, CANDOR_TOKEN: token }, '', agentBin);
  const killAgent = () => (agent.child.kill('SIGKILL'), agent.ended);
  const status = async (name: string) =>
    (await api.graphql(STATUS, { id: `prod/shop/${name}` })).deploymentStatus;
  const cluster = async () =>
    (await api.graphql('{ clusters { freshness reason confirmedAt operator { epoch } } }')).clusters[0];
  return {
    kubernetes,
    web,
    cart,
    agent,
    killAgent,
    status,
    cluster,
    until: (name: string, wanted: Record<string, unknown>) =>
      eventually(async () => expect(await status(name)).toMatchObject(wanted)),
    untilGone: (name: string) => eventually(async () => (await status(name)) === null),
    /** Waits for a confirmation of a view that was taken after this call. */
    async nextConfirmation() {
      const { time } = (await eventually(() => api.graphql('{ server { time } }'))).server;
      await eventually(async () => (await cluster()).confirmedAt > time);
    },
    async stop() {
      await killAgent();
      await kubernetes.stop();
    },
  };
}

export async function metricOf(server: TestServer, series: string) {
  const response = await fetch(`${server.url}/metrics`, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  const line = (await response.text()).split('\n').find((each) => each.startsWith(`${series} `));
  return Number(line?.slice(series.length));
}
