const startedAt = Date.now();

export const note = (text) => console.error(`[${Math.round((Date.now() - startedAt) / 1000)}s] ${text}`);

/** One clock for all processes of this machine. */
export const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

export async function elapsedMs(work) {
  const start = nowMs();
  await work();
  return nowMs() - start;
}

export async function repeat(times, work) {
  const results = [];
  for (let round = 0; round < times; round += 1) results.push(await work(round));
  return results;
}

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
export const median = (values) => quantile(values, 0.5);
const rounded = (value) => Number(value.toPrecision(3));

/** `rounds` are `[candor, baseline]` pairs in `unit`. The ratio is the median of the rounds' own. */
export function result(measure, rounds, { atLeast, atMost, unit }) {
  const ratio = median(rounds.map(([candor, baseline]) => candor / baseline));
  const [candor, baseline] = [0, 1].map((side) => rounded(median(rounds.map((round) => round[side]))));
  const met = atLeast === undefined ? ratio <= atMost : ratio >= atLeast;
  const bound = atLeast === undefined ? 'at most' : 'at least';
  const row = {
    measure,
    ratio: rounded(ratio),
    target: atLeast ?? atMost,
    met,
    bound,
    candor,
    baseline,
    unit,
  };
  note(describe(row).join('  '));
  return row;
}

function describe({ measure, ratio, target, met, bound, candor, baseline, unit, skipped }) {
  if (skipped) return ['skipped', measure, skipped];
  return [
    met ? 'met' : 'MISSED',
    measure,
    `${ratio}×`,
    `(${bound} ${target}×)`,
    `${candor} against ${baseline} ${unit}`,
  ];
}

export function printTable(rows) {
  const lines = rows.map(describe);
  const width = (column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0));
  for (const cells of lines)
    console.log(
      cells
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    );
}
