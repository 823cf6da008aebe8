// Shows that the simulation's checks bite: with each safeguard switched off in turn, a seed has to fail.
import { importSimulation } from './load-sources.js';
import { MUTATIONS } from './mutations.js';

/** No more than the simulation's own test runs, so that it would fail too. */
const SEEDS = 1000;

const intact = await importSimulation();

async function bite(mutation) {
  const mutated = await importSimulation(mutation);
  for (let seed = 1; seed <= SEEDS; seed += 1) {
    const { failure } = await mutated.simulate(seed);
    if (failure?.promise !== mutation.promise) continue;
    if ((await intact.simulate(seed)).failure)
      throw new Error(`Seed ${seed} fails with nothing switched off`);
    return `seed ${seed} fails\n       ${failure.message.split('\n', 1)[0].slice(0, 200)}`;
  }
  throw new Error(`None of ${SEEDS} seeds breaks the promise "${mutation.promise}"`);
}

for (const mutation of MUTATIONS) {
  try {
    console.log(`ok     Without ${mutation.name}, ${await bite(mutation)}`);
  } catch (error) {
    console.error(`FAILED Without ${mutation.name}: ${error.message}`);
    process.exitCode = 1;
  }
}
