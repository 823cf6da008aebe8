import { decideSweep } from '#domain/deployment/decide/sweep';
import { splitDeploymentId } from '#domain/identifiers';
import type { WorkersAlive } from '#domain/work/queue';
import { CLOCK_ORIGIN } from '../clock.js';
import type { Engine } from '../engine.js';

const SWEEPER = { actor: { kind: 'SWEEPER', name: 'sweeper' } } as const;

/** Records the deadlines that have passed. The read models only say where to look: each stream's true state decides. */
export async function sweepEach(
  engine: Engine,
  ids: string[],
  aliveFor: (deploymentId: string) => WorkersAlive,
): Promise<void> {
  // Read before the states, so that each state holds all the evidence that its cluster's confirmation covers.
  const { clusters } = await engine.readAges([...new Set(ids.map((id) => splitDeploymentId(id).cluster))]);
  await engine.deployments.decideEach(ids, SWEEPER, (state, now) => {
    const projected = clusters.get(splitDeploymentId(state.id).cluster);
    const confirmedAt = projected && !projected.voided ? projected.confirmedAt : null;
    return decideSweep(state, { now, confirmedAt, workersAlive: aliveFor(state.id) });
  });
}

/** A deadline of a clock that was set back would not fall due for long. Any decision first moves it. */
export async function moveDeadlines({ clock, deployments, readModels }: Engine): Promise<void> {
  await deployments.decideEach(await readModels.withTimesAhead(clock.now()), CLOCK_ORIGIN, () => []);
}
