import { describe, expect, it } from '@jest/globals';
import { MUST_REACH } from './coverage.js';
import { explain, simulate } from './simulate.js';

const DEFAULT_SEEDS = 1000;
const LEAST_RUNS_FOR_EACH_STATE = 3;
const TRACE_LINES = 80;
const TIMEOUT_MS_FOR_EACH_SEED = 500;

function setting(name: string): number | null {
  const text = process.env[name];
  if (!text) return null;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`${name} must be a positive whole number, and is ${JSON.stringify(text)}`);
}

const onlySeed = setting('CANDOR_SIM_SEED');
const seeds = setting('CANDOR_SIM_SEEDS') ?? DEFAULT_SEEDS;

async function runSeeds(): Promise<void> {
  const runsReaching = new Map<string, number>();
  for (let seed = 1; seed <= seeds; seed += 1) {
    const { failure, reached } = await simulate(seed);
    if (failure) throw new Error(await explain(seed, TRACE_LINES));
    for (const state of reached) runsReaching.set(state, (runsReaching.get(state) ?? 0) + 1);
  }
  if (seeds < DEFAULT_SEEDS) return;
  expect(MUST_REACH.filter((state) => (runsReaching.get(state) ?? 0) < LEAST_RUNS_FOR_EACH_STATE)).toEqual(
    [],
  );
}

describe('the simulation', () => {
  if (onlySeed !== null) {
    it(`keeps every promise with seed ${onlySeed}`, async () => {
      process.stdout.write(`${await explain(onlySeed)}\n`);
      expect((await simulate(onlySeed)).failure).toBeNull();
    });
    return;
  }

  it(
    `keeps every promise with ${seeds} seeds, which reach every state of interest`,
    runSeeds,
    Math.max(seeds, DEFAULT_SEEDS) * TIMEOUT_MS_FOR_EACH_SEED,
  );

  it('repeats a seed exactly', async () => {
    const traces = new Set<string>();
    for (let seed = 1; seed <= 10; seed += 1) {
      const trace = await explain(seed);
      expect(await explain(seed)).toBe(trace);
      traces.add(trace.slice(0, trace.lastIndexOf('\nSeed')));
    }
    expect(traces.size).toBe(10);
  });
});
