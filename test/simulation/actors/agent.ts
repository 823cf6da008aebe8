import { ServerClock } from '#agent/reporter/server-clock';
import { confirmView, reportContactLost } from '#engine/ingest/confirm-view';
import { recordReport } from '#engine/ingest/record-report';
import { registerAgent } from '#engine/ingest/register-agent';
import type { Report } from '#engine/ingest/report';
import type { Script } from '../engine/timeline.js';
import { CLUSTER, NAMESPACE, PRIVATE } from '../engine/world.js';
import type { Scene } from '../scene.js';
import type { App } from './app.js';
import { observePod, observeResources } from './observe.js';

const ORIGIN = { actor: { kind: 'AGENT', name: 'agent' } } as const;
const IDENTITY = { clusterUid: 'uid', agentVersion: '1', kubernetesVersion: null, recording: false };
const COVERAGE = { namespaces: null, kinds: ['Deployment', 'Pod', 'Service'], unlisted: [] };

class EpochOver extends Error {
  constructor(readonly fenced: boolean) {
    super();
  }
}

/** One life of an agent, through the engine's ingest. Once it is fenced, it stands by. */
export function* agent(scene: Scene, name: string): Script {
  for (let fenced = false; ;) {
    try {
      if (scene.cluster.reachable) yield* new Epoch(scene, name).run(fenced);
    } catch (error) {
      if (!(error instanceof EpochOver)) throw error;
      fenced = error.fenced;
    }
    yield fenced ? 20_000 : 1000;
  }
}

class Epoch {
  private readonly clock = new ServerClock();
  private readonly skewMs: number;
  private readonly told = new Map<App, Pick<App, 'workload' | 'routed' | 'pods'>>();
  private epoch = 0;
  private sequence = 0;

  constructor(
    private readonly scene: Scene,
    private readonly name: string,
  ) {
    this.skewMs = scene.world.random.between(-3_600_000, 3_600_000);
  }

  *run(onlyIfSilent: boolean): Script {
    const { world, cluster, apps } = this.scene;
    const registration = { cluster: CLUSTER, agent: IDENTITY, onlyIfSilent };
    this.epoch = (yield* this.call('register', registerAgent, registration)).epoch;
    while (!cluster.reachable) yield 5000;

    const viewAt = this.viewAt(world.now);
    const snapshot = this.takeChanges();
    const snapshotEnd = { coverage: COVERAGE, deployments: new Set(snapshot.keys()) };
    for (const app of apps) app.listed(cluster.skewMs);
    // In parts, so that a snapshot can be left unfinished.
    for (const entry of snapshot)
      yield* this.report({ viewAt, snapshot: true, deployments: new Map([entry]) });
    yield* this.report({ viewAt, snapshot: true, snapshotEnd });

    for (;;) {
      if (cluster.reachable) yield* this.round();
      else yield* this.reportContactLost();
      yield world.random.between(3000, 7000);
    }
  }

  private *round(): Script {
    const { world, ledger } = this.scene;
    const readAt = world.now;
    // The proof that the watches are current is always a little older than what they show.
    const viewAt = this.viewAt(readAt - world.random.between(0, 2000));
    const deployments = this.takeChanges();
    if (deployments.size > 0) yield* this.report({ viewAt, deployments });
    const input = { cluster: CLUSTER, epoch: this.epoch, sequence: this.sequence, viewAt };
    ledger.vouchedAt = Math.max(ledger.vouchedAt, readAt);
    yield* this.call('confirm', confirmView, input);
  }

  private *reportContactLost(): Script {
    const input = { cluster: CLUSTER, epoch: this.epoch, detail: `no route to ${PRIVATE}-host` };
    yield* this.call('contact lost', reportContactLost, input);
  }

  private takeChanges(): Report['deployments'] {
    const { apps, cluster } = this.scene;
    const changes: Report['deployments'] = new Map();
    for (const app of apps) {
      const { workload, routed, pods } = app;
      const told = this.told.get(app) ?? { workload: null, routed: false, pods: [] };
      const sameResources = told.workload === workload && told.routed === routed;
      if (sameResources && (told.pods === pods || !workload)) continue;
      this.told.set(app, { workload, routed, pods });
      const report = workload && {
        namespace: NAMESPACE,
        name: app.name,
        pods: pods.filter((pod) => !told.pods.includes(pod)).map((pod) => observePod(pod, cluster.skewMs)),
        removedPods: told.pods.map(({ uid }) => uid).filter((uid) => !pods.some((pod) => pod.uid === uid)),
        ...(told.workload?.uid !== workload.uid && { podUids: pods.map(({ uid }) => uid) }),
        ...(!sameResources && { resources: observeResources(app, cluster.skewMs) }),
      };
      changes.set(app.id, report);
    }
    return changes;
  }

  private *report(content: Partial<Report> & Pick<Report, 'viewAt'>): Script {
    const stamp = { cluster: CLUSTER, epoch: this.epoch, sequence: ++this.sequence };
    const report = { snapshot: false, deployments: new Map(), snapshotEnd: null, ...stamp, ...content };
    yield* this.call(`report ${stamp.epoch}.${stamp.sequence}`, recordReport, report);
    this.scene.ledger.reportAcknowledged(report);
  }

  private viewAt(instant: number): number {
    return this.clock.toServerTime(instant + this.skewMs);
  }

  private *call(what: string, ingest, input) {
    const { network, world } = this.scene;
    const { value, refusal } = yield* network.call<Record<string, number>>(this.name, what, (engine) =>
      ingest(engine, input, ORIGIN),
    );
    if (refusal) {
      if (refusal.details.reason !== 'FENCED') throw refusal;
      world.reach('agent is fenced');
      throw new EpochOver(true);
    }
    this.clock.observe(value.serverTime, world.now + this.skewMs);
    if (!value.resync) return value;
    world.reach('agent is told to resync');
    throw new EpochOver(false);
  }
}
