import { expect } from '@jest/globals';
import fc from 'fast-check';
import { crashLooping, runningDeployment } from './fake-kubernetes-objects.js';
import type { FakeKubernetes } from './fake-kubernetes.js';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const PHASE_OF_A_CRASH = /^(FAILED|DEGRADED)$/;

/** Makes, crashes and deletes Deployments in the namespace `churn`, and knows what is true of each. */
export class ClusterChurn {
  private readonly apps = new Map<string, ReturnType<typeof runningDeployment> & { crashed?: boolean }>();
  private turn = 0;

  constructor(
    private readonly kubernetes: FakeKubernetes,
    private readonly seed: number,
  ) {}

  /** Takes one app a step further: from absent to running, to crashing, and to absent again. */
  change() {
    const choice = fc.tuple(fc.constantFrom(...NAMES), fc.integer({ min: 1, max: 4 }));
    const [[name, replicas]] = fc.sample(choice, { seed: this.seed * 1_000_000 + this.turn++, numRuns: 1 });
    const app = this.apps.get(name);
    if (!app) {
      this.apps.set(name, runningDeployment('churn', name, replicas));
      this.kubernetes.put(...this.apps.get(name).objects);
    } else if (!app.crashed) {
      app.crashed = true;
      this.kubernetes.put(...app.pods.map((pod) => crashLooping(pod)));
    } else {
      this.apps.delete(name);
      this.kubernetes.delete(...app.objects);
    }
  }

  truth() {
    return NAMES.filter((name) => this.apps.has(name)).map((name) => {
      const { crashed, pods } = this.apps.get(name);
      const phase = crashed ? expect.stringMatching(PHASE_OF_A_CRASH) : 'RUNNING';
      return { name, phase, podsTotal: pods.length, podsReady: crashed ? 0 : pods.length };
    });
  }
}
