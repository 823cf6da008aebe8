import { Injectable } from '@nestjs/common';
import { WorkerRepository } from '#database/operational/worker.repository';
import { Engine } from '#engine/engine';
import { moveDeadlines, sweepEach } from '#engine/sweep/sweep';
import { Duty } from '#host/duty';
import { pause } from '#timing/pause';

const SWEEP_EVERY_MS = 250;
const PAGE_DEPLOYMENTS = 2000;
const STEP_DEPLOYMENTS = 40;

/** Turns the passing of time into events. */
@Injectable()
export class Sweep extends Duty {
  constructor(
    private readonly engine: Engine,
    private readonly workers: WorkerRepository,
  ) {
    super();
  }

  async run(signal: AbortSignal): Promise<void> {
    // The last projector may have died before it had done this.
    await moveDeadlines(this.engine);
    let after = '';
    while (!signal.aborted) {
      const ids = await this.engine.readModels.due(this.engine.clock.now(), {
        after,
        limit: PAGE_DEPLOYMENTS,
      });
      await this.decideInSteps(ids, signal);
      after = ids.length === PAGE_DEPLOYMENTS ? (ids.at(-1) ?? '') : '';
      if (after === '') await pause(SWEEP_EVERY_MS, signal);
    }
  }

  /** One confirmation can make thousands due. Taking half the time at most lets live evidence through between them. */
  private async decideInSteps(ids: string[], signal: AbortSignal): Promise<void> {
    for (let start = 0; start < ids.length && !signal.aborted; start += STEP_DEPLOYMENTS) {
      const startedAt = performance.now();
      const aliveFor = await this.workers.live(this.engine.clock.now());
      await sweepEach(this.engine, ids.slice(start, start + STEP_DEPLOYMENTS), aliveFor);
      await pause(performance.now() - startedAt, signal);
    }
  }
}
