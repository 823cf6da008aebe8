import { expect, it } from '@jest/globals';
import { describePod, describeResource } from './describe.js';
import type { PodObservation } from './pod.js';
import type { ResourceObservation } from './resource.js';

const app = { name: 'app', restarts: 0 };
const setUp = { name: 'set-up', role: 'init', state: 'terminated', exit: { code: 0, word: 'Completed' } };

it.each([
  [{ ready: true }, 'is ready'],
  [{ ready: true, nodeLost: true }, 'is on a node that has stopped reporting'],
  [{ ready: true, terminating: true }, 'is terminating'],
  [{ phase: 'Failed', ended: { word: 'Evicted' } }, 'ended: Evicted'],
  [{ phase: 'Pending', unschedulable: { word: 'Unschedulable' } }, 'fits no node'],
  [{ phase: 'Pending', warning: { word: 'FailedMount' } }, 'is in phase Pending: FailedMount'],
  [{ containers: [setUp, { ...app, state: 'running' }] }, 'is not ready'],
  [
    { containers: [{ ...app, state: 'waiting', waiting: { word: 'CrashLoopBackOff' }, restarts: 3 }] },
    'is not ready: app waits in CrashLoopBackOff, restart 3',
  ],
  [
    { containers: [{ ...app, state: 'terminated', exit: { code: 137, word: 'OOMKilled' } }] },
    'is not ready: app exited with 137 (OOMKilled)',
  ],
])('describes a pod with %j', (fields, text) => {
  const pod = { name: 'web-0', phase: 'Running', ready: false, containers: [], ...fields };
  expect(describePod(pod as unknown as PodObservation)).toBe(`Pod web-0 ${text}`);
});

it.each([
  [{ role: 'route', readiness: { state: 'AWAITING_ADDRESS' } }, 'reads as awaiting address'],
  [{ control: { type: 'job' } }, 'is at generation 2'],
  [{ deleting: true }, 'is being deleted'],
  [
    { control: { type: 'replicas', wanted: 1, completed: true } },
    'is at generation 2, rolled out, and wants 1 pod',
  ],
  [
    { control: { type: 'replicas', wanted: 3, rejection: { word: 'FailedCreate' } } },
    'is at generation 2, and wants 3 pods: FailedCreate',
  ],
])('describes a resource with %j', (fields, text) => {
  const resource = { role: 'workload', kind: 'Kind', name: 'web', generation: 2, ...fields };
  expect(describeResource(resource as ResourceObservation)).toBe(`Kind/web ${text}`);
});
