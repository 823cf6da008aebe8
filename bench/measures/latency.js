import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  KubeConfig,
  KubernetesObjectApi,
  PatchStrategy,
  setHeaderOptions,
  CoreV1Api,
} from '@kubernetes/client-node';
import { startCandor, until } from '../support/candor.js';
import { nowMs, quantile, repeat, result } from '../support/report.js';

const MEASURE = 'Pod change to subscriber, p99, against a poller at 5 s';
const TARGET = 1 / 50;
const POLL_MS = 5000;
const DEPLOYMENTS = 20;
const GATE = 'candor/bench';

/** It fails this measure, and leaves the results of the others. */
class ChangeUnseen extends Error {}

const unmeasured = (skipped) => ({ measure: MEASURE, ratio: null, target: TARGET, met: false, skipped });

/** On a real cluster. A change counts from the instant that a bare watch sees it. */
export const latency = (context) =>
  measure(context).catch((error) => {
    if (!(error instanceof ChangeUnseen)) throw error;
    return [unmeasured(error.message)];
  });

async function measure({ scope, postgresUrl, plan, realCluster }) {
  const [{ kubeconfig, missing }, candor] = await Promise.all([
    realCluster(),
    startCandor(scope, postgresUrl),
  ]);
  if (missing) return [unmeasured(missing)];
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  const core = config.makeApiClient(CoreV1Api);
  const namespace = `bench-${randomBytes(3).toString('hex')}`;
  await core.createNamespace({ body: { metadata: { name: namespace } } });
  scope.defer(() => core.deleteNamespace({ name: namespace }));
  for (let index = 0; index < DEPLOYMENTS; index += 1)
    await KubernetesObjectApi.makeApiClient(config).create(gated(namespace, `app-${index}`));

  const sightings = { watch: [], poll: [], candor: await candor.watch() };
  candor.run('agent', '--cluster', 'real', '--kubeconfig', kubeconfig, '--namespace', namespace);
  const listPods = async () => (await core.listNamespacedPod({ namespace })).items;
  await until(
    async () =>
      (await listPods()).filter(({ status }) => status.containerStatuses?.[0].ready).length === DEPLOYMENTS,
    250,
  );
  await until(() => new Set(sightings.candor.map(({ id }) => id)).size === DEPLOYMENTS);
  const names = (await listPods()).map(({ metadata }) => metadata.name);

  const record = (list, pod) =>
    list.push({
      id: `real/${namespace}/${pod.metadata.labels.app}`,
      podsReady: Number(isReady(pod)),
      at: nowMs(),
    });
  let watchEnd;
  watchPods(scope, config, namespace, (pod) => record(sightings.watch, pod)).catch(
    (error) => (watchEnd = error),
  );
  const poller = setInterval(
    async () => (await listPods()).forEach((pod) => record(sightings.poll, pod)),
    POLL_MS,
  );
  scope.defer(() => clearInterval(poller));

  let ready = false;
  async function flipAll() {
    const since = nowMs();
    ready = !ready;
    for (const name of names) {
      const body = { status: { conditions: [{ type: GATE, status: ready ? 'True' : 'False' }] } };
      await core.patchNamespacedPodStatus(
        { namespace, name, body },
        setHeaderOptions('Content-Type', PatchStrategy.StrategicMergePatch),
      );
      await sleep(POLL_MS / DEPLOYMENTS);
    }
    const firstSeen = (list) =>
      new Map(
        list
          .filter(({ at, podsReady }) => at > since && podsReady === Number(ready))
          .toReversed()
          .map(({ id, at }) => [id, at]),
      );
    const giveUpAt = nowMs() + 4 * POLL_MS;
    await until(() => {
      const behind = Object.keys(sightings).filter((name) => firstSeen(sightings[name]).size < DEPLOYMENTS);
      if (watchEnd) throw new ChangeUnseen(`The bare watch failed: ${watchEnd}`);
      if (nowMs() > giveUpAt) throw new ChangeUnseen(`A change was missed by: ${behind.join(', ')}`);
      return behind.length === 0;
    });
    const [watched, polled, pushed] = [sightings.watch, sightings.poll, sightings.candor].map(firstSeen);
    return [...watched].map(([id, at]) => [pushed.get(id) - at, polled.get(id) - at]);
  }

  const flipsPerRound = plan.latencyRounds > 1 ? 5 : 1;
  const rounds = await repeat(plan.latencyRounds, async () => {
    const delays = (await repeat(flipsPerRound, flipAll)).flat();
    return [0, 1].map((side) =>
      quantile(
        delays.map((pair) => pair[side]),
        0.99,
      ),
    );
  });
  await candor.verify();
  return [result(MEASURE, rounds, { atMost: TARGET, unit: 'ms' })];
}

/** Goes on from where it was whenever the watch ends. */
async function watchPods(scope, config, namespace, onPod) {
  const stop = new AbortController();
  scope.defer(() => stop.abort());
  const options = { signal: stop.signal };
  await config.applyToHTTPSOptions(options);
  const url = `${config.getCurrentCluster().server}/api/v1/namespaces/${namespace}/pods?watch=true`;
  for (let version = ''; !stop.signal.aborted;) {
    const request = https.get(`${url}&resourceVersion=${version}`, options).on('error', () => undefined);
    const [response] = await once(request, 'response');
    if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}`);
    for await (const line of createInterface(response)) {
      const { type, object } = JSON.parse(line);
      if (type === 'ERROR') throw new Error(object.message);
      version = object.metadata.resourceVersion;
      onPod(object);
    }
  }
}

const isReady = (pod) =>
  pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

/** One pod whose readiness follows a condition that the benchmark sets. */
function gated(namespace, app) {
  const spec = {
    readinessGates: [{ conditionType: GATE }],
    containers: [{ name: 'app', image: '127.0.0.1:5999/app:1' }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name: app },
    spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec } },
  };
}
