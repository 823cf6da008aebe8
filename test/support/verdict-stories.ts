import type { PodObservation } from '#domain/evidence/pod';
import type { Control, ReplicasControl } from '#domain/evidence/resource';
import { JudgedDeployment } from './judged-deployment.js';
import { healthyReport, readyPod, startingPod, workload } from './observations.js';

export const START = Date.UTC(2026, 0, 1);
export const V2 = { version: 2 };

export const fresh = () => new JudgedDeployment(START);
export const running = (replicas = 2) => fresh().report(healthyReport({ replicas })).wait(15);
export const controlled = (control: Control, options = {}) => workload({ ...options, workload: { control } });
export const replicas = (control: Partial<ReplicasControl>, options = {}) =>
  controlled({ type: 'replicas', wanted: 2, ...control }, options);

export function waitingPod(word: string, index = 0, options = {}): PodObservation {
  const container = {
    name: 'app',
    image: 'app',
    state: 'waiting',
    ready: false,
    restarts: 0,
    waiting: { word },
  } as const;
  return { ...startingPod(options, index), phase: 'Pending', containers: [container] };
}

export function restartedPod(restarts: number, ranSeconds: number): PodObservation {
  const pod = readyPod();
  const exit = { word: 'Error', code: 1, ranMs: ranSeconds * 1000 };
  return { ...pod, containers: [{ ...pod.containers[0], restarts, exit }] };
}
