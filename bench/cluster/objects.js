// Objects for a large cluster, cut from those of a real one.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { ClusterView } from '#kubernetes/cluster-view';

const DEPLOYMENTS_PER_NAMESPACE = 30;
const LONG_AGO = new Date(Date.now() - 3_600_000).toISOString().replace(/\.\d+/, '');

/** The last state of each kind in a recording, as text, an hour old. */
function templatesOf(recording) {
  const file = new URL(`../../test/fixtures/recordings/${recording}.watch.jsonl.gz`, import.meta.url);
  const objects = gunzipSync(readFileSync(file))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).object);
  const aged = (object) => JSON.stringify(object).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, LONG_AGO);
  return Object.fromEntries(objects.map((object) => [object.kind, aged(object)]));
}

const APP = templatesOf('healthy');
const DAEMON = templatesOf('daemonset');
const NODE = templatesOf('node-down');

function copy(template, { app, namespace, name, owner }) {
  const object = JSON.parse(app ? template.replace(/\bweb\b/g, app) : template);
  Object.assign(object.metadata, { uid: randomUUID() }, namespace && { namespace }, name && { name });
  if (owner)
    Object.assign(object.metadata.ownerReferences[0], { uid: owner.metadata.uid, name: owner.metadata.name });
  return object;
}

function podsOf(template, owner, app, count, nodeOf) {
  return Array.from({ length: count }, (_, index) => {
    const pod = copy(template, {
      app,
      namespace: owner.metadata.namespace,
      name: `${owner.metadata.name}-${index}`,
      owner,
    });
    pod.spec.nodeName = nodeOf(index);
    return pod;
  });
}

export function node(index) {
  const name = `node-${index}`;
  const object = copy(NODE.Node, { name });
  object.spec = {};
  for (const condition of object.status.conditions)
    condition.status = condition.type === 'Ready' ? 'True' : 'False';
  const lease = copy(NODE.Lease, { name, owner: object });
  lease.spec.holderIdentity = name;
  return { object, lease: renewed(lease) };
}

export function renewed(lease) {
  lease.spec.renewTime = new Date().toISOString();
  return lease;
}

/** A Deployment with its ReplicaSet, Service, EndpointSlice and ready pods. */
export function application(index, replicas, nodes) {
  const at = { app: `app-${index}`, namespace: `team-${Math.floor(index / DEPLOYMENTS_PER_NAMESPACE)}` };
  const deployment = copy(APP.Deployment, at);
  const replicaSet = copy(APP.ReplicaSet, { ...at, owner: deployment });
  for (const { spec, status } of [deployment, replicaSet]) {
    spec.replicas = replicas;
    for (const field of Object.keys(status)) if (/replicas$/i.test(field)) status[field] = replicas;
  }
  const pods = podsOf(APP.Pod, replicaSet, at.app, replicas, (pod) => `node-${(index * 5 + pod) % nodes}`);
  const service = copy(APP.Service, at);
  const slice = copy(APP.EndpointSlice, { ...at, owner: service });
  slice.endpoints = pods.map(({ metadata: { namespace, name, uid }, spec }) => ({
    ...slice.endpoints[0],
    targetRef: { kind: 'Pod', namespace, name, uid },
    nodeName: spec.nodeName,
  }));
  return {
    name: `${at.namespace}/${at.app}`,
    pods,
    objects: [deployment, replicaSet, service, slice, ...pods],
  };
}

export function daemonSet(nodes) {
  const object = copy(DAEMON.DaemonSet, { app: 'daemon', namespace: 'system' });
  for (const field of Object.keys(object.status))
    if (/(NumberScheduled|numberReady|numberAvailable)$/.test(field)) object.status[field] = nodes;
  const pods = podsOf(DAEMON.Pod, object, 'daemon', nodes, (pod) => `node-${pod}`);
  return { name: 'system/daemon', pods, objects: [object, ...pods] };
}

export function withReadiness(pod, ready) {
  const changed = { status: ready ? 'True' : 'False', lastTransitionTime: new Date().toISOString() };
  for (const condition of pod.status.conditions)
    if (/^(Containers)?Ready$/.test(condition.type)) Object.assign(condition, changed);
  pod.status.containerStatuses[0].ready = ready;
  return pod;
}

/** What an agent would report of five-pod applications. */
export function snapshotReports(deployments) {
  const view = new ClusterView();
  for (let index = 0; index < deployments; index += 1) {
    for (const object of application(index, 5, 1).objects) view.upsert(object);
  }
  return [...view.snapshot(Date.now())];
}
