/** Gaps much shorter than this take almost no room. */
const SHORT_GAP_MS = 100;

export interface TimeScale {
  /** From 0 to 1. */
  positionOf: (at: number) => number;
  instantAt: (position: number) => number;
}

/** Gives each gap between instants room by its logarithm, so that a quiet week does not squeeze out a rollout. */
export function timeScale(instants: number[]): TimeScale {
  const times = [...new Set(instants)].sort((a, b) => a - b);
  let total = 0;
  const offsets = times.map(
    (at, index) => (total += Math.log1p((at - (times[index - 1] ?? at)) / SHORT_GAP_MS)),
  );
  const positions = offsets.map((offset) => (total === 0 ? 1 : offset / total));
  return {
    positionOf: (at) => interpolate(times, positions, at),
    instantAt: (position) => Math.round(interpolate(positions, times, position)),
  };
}

function interpolate(xs: number[], ys: number[], x: number): number {
  const next = xs.findIndex((each) => each >= x);
  const [x0, x1, y0, y1] = [xs[next - 1], xs[next], ys[next - 1], ys[next]];
  if (x1 === undefined || y1 === undefined) return ys.at(-1) ?? 0;
  if (x0 === undefined || y0 === undefined) return y1;
  return y0 + ((x - x0) / (x1 - x0)) * (y1 - y0);
}
