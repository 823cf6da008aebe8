import { CLOCK_ORIGIN } from '#commands/clock';
import { liveWorkers } from '#database/operational/workers';
import { dueDeployments, waitingDeployments } from '#database/read-models/deadlines';
import { decideSweep } from '#domain/deployment/decide-sweep';
import { splitDeploymentId } from '#domain/identifiers';
import type { Host } from '#host/host';
import { pause } from '#host/wakeup';

const SWEEP_EVERY_MS = 250;
const PAGE_DEPLOYMENTS = 2000;
const STEP_DEPLOYMENTS = 40;

/** Turns the passing of time into events. The read models only say where to look: each stream's true state decides. */
export async function sweep(host: Host, signal: AbortSignal): Promise<void> {
  // The last projector may have died before it had done this.
  await moveDeadlines(host);
  let after = '';
  while (!signal.aborted) {
    const ids = await dueDeployments(host.database, host.clock.now(), { after, limit: PAGE_DEPLOYMENTS });
    await decideInSteps(host, ids, signal);
    after = ids.length === PAGE_DEPLOYMENTS ? (ids.at(-1) ?? '') : '';
    if (after === '') await pause(SWEEP_EVERY_MS, signal);
  }
}

/** A deadline of a clock that was set back would not fall due for long. Any decision first moves it. */
export async function moveDeadlines(host: Host): Promise<void> {
  await host.deployments.decideEach(await waitingDeployments(host.database), CLOCK_ORIGIN, () => []);
}

/** One confirmation can make thousands due. Taking half the time at most lets live evidence through between them. */
async function decideInSteps(host: Host, ids: string[], signal: AbortSignal): Promise<void> {
  for (let start = 0; start < ids.length && !signal.aborted; start += STEP_DEPLOYMENTS) {
    const startedAt = performance.now();
    await decideDue(host, ids.slice(start, start + STEP_DEPLOYMENTS));
    await pause(performance.now() - startedAt, signal);
  }
}

async function decideDue(host: Host, ids: string[]): Promise<void> {
  // Read before the states, so that each state holds all the evidence that its cluster's confirmation vouches for.
  const { clusters } = await host.horizon();
  const aliveFor = await liveWorkers(host.database, host.clock.now());
  await host.deployments.decideEach(ids, { actor: { kind: 'SWEEPER', name: 'sweeper' } }, (state, now) => {
    const standing = clusters.get(splitDeploymentId(state.id).cluster);
    const confirmedAt = standing && !standing.voided ? standing.confirmedAt : null;
    return decideSweep(state, { now, confirmedAt, workersAlive: aliveFor(state.id) });
  });
}
