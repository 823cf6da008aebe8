import { liveWorkers } from '#database/operational/workers';
import { moveDeadlines, sweepEach } from '#engine/sweep/sweep';
import type { Host } from '#host/host';
import { pause } from '#timing/pause';

const SWEEP_EVERY_MS = 250;
const PAGE_DEPLOYMENTS = 2000;
const STEP_DEPLOYMENTS = 40;

/** Turns the passing of time into events. */
export async function sweep(host: Host, signal: AbortSignal): Promise<void> {
  // The last projector may have died before it had done this.
  await moveDeadlines(host);
  let after = '';
  while (!signal.aborted) {
    const ids = await host.readModels.due(host.clock.now(), { after, limit: PAGE_DEPLOYMENTS });
    await decideInSteps(host, ids, signal);
    after = ids.length === PAGE_DEPLOYMENTS ? (ids.at(-1) ?? '') : '';
    if (after === '') await pause(SWEEP_EVERY_MS, signal);
  }
}

/** One confirmation can make thousands due. Taking half the time at most lets live evidence through between them. */
async function decideInSteps(host: Host, ids: string[], signal: AbortSignal): Promise<void> {
  for (let start = 0; start < ids.length && !signal.aborted; start += STEP_DEPLOYMENTS) {
    const startedAt = performance.now();
    const aliveFor = await liveWorkers(host.database, host.clock.now());
    await sweepEach(host, ids.slice(start, start + STEP_DEPLOYMENTS), aliveFor);
    await pause(performance.now() - startedAt, signal);
  }
}
