import { SECOND_MS } from '#domain/time';
import { pause } from '#timing/pause';
import { ChangeWatcher } from './change-watcher.js';
import { ApplyRefusal, Fenced } from './errors.js';
import { reconcile } from './reconcile.js';
import { RepairPace } from './repair-pace.js';
import { DelayQueue } from './scheduling.js';
import type { Workplace } from './workplace.js';

const RETRY_AFTER_MS = 15 * SECOND_MS;

/** Decides when to reconcile a deployment: after a change in the cluster or on the server, and in a slow sweep. */
export class Repairer {
  private readonly queue: DelayQueue;
  private readonly watcher: ChangeWatcher;
  private readonly known = new Set<string>();
  private readonly pace: RepairPace;

  constructor(private readonly place: Workplace) {
    const { concurrency, repairDelayMs, sweepMs } = place.settings;
    this.pace = new RepairPace(repairDelayMs, sweepMs);
    this.queue = new DelayQueue(concurrency, (id) => this.visit(id));
    this.watcher = new ChangeWatcher(place, (id) => this.schedule(id, this.pace.delayMs(id, Date.now())));
  }

  async run(): Promise<void> {
    this.watcher.watchInventories();
    await Promise.all([this.followTargets(), this.sweep()]);
    await this.queue.close();
    await this.watcher.stopped();
  }

  private schedule(id: string, delayMs: number): void {
    if (this.place.covers(id)) this.queue.add(id, delayMs);
  }

  private async followTargets(): Promise<void> {
    const { context, server, settings } = this.place;
    let before = new Map<string, string>();
    while (!context.signal.aborted) {
      try {
        const now = new Map(
          (await server.targets()).map((each) => [each.deploymentId, JSON.stringify(each)]),
        );
        for (const id of new Set([...before.keys(), ...now.keys()])) {
          if (before.get(id) !== now.get(id)) this.schedule(id, 0);
        }
        before = now;
      } catch (error) {
        context.logger.debug({ err: error }, 'repair goes on from the inventories alone');
      }
      await pause(settings.targetPollMs, context.signal);
    }
  }

  /** Catches what no watch shows, such as a refusal that has since been lifted. */
  private async sweep(): Promise<void> {
    const { context, settings } = this.place;
    while (!context.signal.aborted) {
      await pause(settings.sweepMs, context.signal);
      for (const id of this.known) this.schedule(id, (Math.random() * settings.sweepMs) / 2);
    }
  }

  private async visit(deploymentId: string): Promise<void> {
    const { api, context, server, settings } = this.place;
    this.known.add(deploymentId);
    try {
      await this.place.withInventory(deploymentId, async (held) => {
        const { repair, refusals } = await reconcile(api, held, server);
        if (repair) this.pace.note(deploymentId, repair.at);
        if (repair) context.logger.info({ deploymentId, objects: repair.objects }, 'repaired drift');
        if (refusals.length > 0) context.logger.warn({ deploymentId, refusals }, 'cannot repair all drift');
        if (!held.value) return void this.known.delete(deploymentId);
        await this.watcher.watchObjects(held.owner, held.value);
        if (held.value.unreported.length > 0) this.schedule(deploymentId, settings.targetPollMs);
      });
    } catch (error) {
      if (context.signal.aborted) return;
      if (error instanceof Fenced) return this.schedule(deploymentId, settings.repairDelayMs);
      context.logger.warn({ deploymentId, err: error }, 'cannot check a deployment for drift');
      if (!(error instanceof ApplyRefusal)) this.schedule(deploymentId, RETRY_AFTER_MS);
    }
  }
}
