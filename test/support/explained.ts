import { explainObjects } from '#kubernetes/explain';
import { readDump } from './recordings.js';

export const says = ({ phase, reason }) => (reason ? `${phase} ${reason}` : phase);

/** Explains the kinds in `keep`, or all, of a recorded dump after a change to it. */
export function explainPart(
  scenario: string,
  keep: string[],
  change: (find: (kind: string) => never, objects: object[]) => void = () => {},
) {
  const { objects, at } = readDump(scenario);
  change((kind) => objects.find((object) => object.kind === kind), objects);
  return explainObjects(
    objects.filter(({ kind }) => keep.length === 0 || keep.includes(kind)),
    at,
  );
}
