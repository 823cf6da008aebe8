// What an agent reports of recorded objects, made to happen again on any day. Each gives `{at, report}` in order.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DAY_MS, MINUTE_MS } from '#domain/time';
import { ClusterView } from '#kubernetes/cluster-view';

/** Changes this close together reach the server in one report. */
const REPORT_MS = 100;

const read = (name) =>
  gunzipSync(readFileSync(new URL(`../../test/fixtures/recordings/${name}.gz`, import.meta.url))).toString();
const hex = (text, length) => createHash('sha256').update(text).digest('hex').slice(0, length);
const uuid = (text) => hex(text, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

function reportsOfRecording() {
  const view = new ClusterView();
  const events = read('rolling-update.watch.jsonl').trim().split('\n').map(JSON.parse);
  return events.flatMap(({ type, object, timestamp }, index) => {
    const at = Date.parse(timestamp);
    if (type === 'DELETED') view.remove(object);
    else view.upsert(object);
    if (Date.parse(events[index + 1]?.timestamp) - at < REPORT_MS) return [];
    const { deployments, pods } = view.takeChanges(at);
    return [...deployments, ...pods].map((report) => ({ at, report }));
  });
}

const RECORDED = reportsOfRecording();
const workloadIn = ({ report }) => report.resources?.[0];
const UPDATE = RECORDED.findIndex((step) => workloadIn(step)?.generation === 2);
const RESOURCE_UIDS = new Set(RECORDED.flatMap(({ report }) => report.resources ?? []).map(({ uid }) => uid));
const VERSIONS = [RECORDED.slice(0, UPDATE), RECORDED.slice(UPDATE)].map((steps) => {
  const { templateHash, templateKey, images } = workloadIn(steps.findLast(workloadIn));
  const pods = steps
    .flatMap(({ report }) => report.pods ?? [])
    .filter((pod) => pod.templateKey === templateKey);
  return {
    steps,
    templateHash,
    templateKey,
    image: images[0],
    pods: [...new Map(pods.map(({ uid, name }) => [uid, name.slice(-6)]))],
  };
});

/** Day 0 makes the Deployment, and each later one replaces its three pods. Each app and version has names and ids of its own. */
export function rollout(name, day, start) {
  const { steps } = VERSIONS[Math.min(day, 1)];
  const names = new Map(
    VERSIONS.flatMap(({ templateHash, templateKey, image, pods }, index) => {
      const version = day === 0 ? 0 : day - 1 + index;
      return [
        [templateHash, hex(`${name} ${version}`, 12)],
        [templateKey, hex(`${name} ${version}`, 10)],
        [image, `registry.example/${name}:${version}`],
        ...pods.flatMap(([uid, suffix], pod) => [
          [uid, uuid(`${name} ${version} ${pod}`)],
          [suffix, `-${hex(`${version} ${pod} ${name}`, 5)}`],
        ]),
      ];
    }),
  );
  for (const uid of RESOURCE_UIDS) names.set(uid, uuid(`${name} ${uid}`));
  names.set('"web', `"${name}`);
  const text = JSON.stringify(steps).replace(new RegExp([...names.keys()].join('|'), 'g'), (old) =>
    names.get(old),
  );
  return JSON.parse(text, (key, value) => {
    if (key === 'generation' || key === 'serial') return day + 1;
    if (key === 'report') return { ...value, name };
    return key === 'at' || key.endsWith('At') ? value - steps[0].at + start : value;
  });
}

const cronView = new ClusterView();
for (const object of JSON.parse(read('cronjob-healthy.json')).items) cronView.upsert(object);
const [CRON] = cronView.snapshot(Date.now());
const RUN_MS = 3000;
const KEPT_RUNS = 3;

/** A day of runs. Each is reported as it starts and as it ends, when Kubernetes also cleans up an old one. */
export function* cronRuns(name, start) {
  const { namespace, resources, pods } = CRON;
  const [[cronJob], [{ containers, ...pod }]] = [resources, pods];
  const { exit, ...container } = containers[0];
  const report = (endedAt, changes) => {
    const control = {
      ...cronJob.control,
      result: { ...cronJob.control.result, at: endedAt },
      idleSince: endedAt,
    };
    return { namespace, name, resources: [{ ...cronJob, control }], ...changes };
  };
  for (let at = start; at < start + DAY_MS; at += MINUTE_MS) {
    const run = {
      ...pod,
      uid: uuid(`${at}`),
      name: `${name}-${at / MINUTE_MS}`,
      createdAt: at,
      startedAt: at,
      readyChangedAt: at,
    };
    const running = { ...container, state: 'running', ready: true, startedAt: at };
    yield {
      at,
      report: { namespace, name, pods: [{ ...run, phase: 'Running', ready: true, containers: [running] }] },
    };
    const ended = { ...run, containers: [{ ...container, exit: { ...exit, at: at + RUN_MS } }] };
    yield {
      at: at + RUN_MS,
      report: report(at + RUN_MS, { pods: [ended], removedPods: [uuid(`${at - KEPT_RUNS * MINUTE_MS}`)] }),
    };
  }
}
