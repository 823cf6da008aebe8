import type { BlindSpot } from '../evidence/report.js';
import type { JudgedRuntime } from './context.js';
import { type Finding, finding } from './finding.js';

const POD_EVIDENCE = ['Pod', 'ReplicaSet', 'Job'];
const ROUTE_EVIDENCE = ['Service', 'EndpointSlice'];

/**
 * What a blind spot takes away. One that takes neither, such as Events or Nodes, only makes the verdict less sharp,
 * and is told among the unknowns.
 */
export function findBlindness(runtime: JudgedRuntime): { workloads?: Finding; routes?: Finding } {
  const spots = runtime.blindSpots.filter(({ cause }) => cause !== 'NOT_IN_INPUT');
  if (spots.length === 0) return {};
  const holds = (kind: string, workload: boolean): boolean =>
    runtime.resources.some(
      ({ resource }) => resource.kind === kind && (resource.role === 'workload') === workload,
    );
  const hidesWorkloads = ({ kind, cause }: BlindSpot): boolean =>
    cause === 'UNREADABLE' ||
    POD_EVIDENCE.includes(kind) ||
    holds(kind, true) ||
    runtime.resources.length === 0;
  const hidesRoutes = ({ kind }: BlindSpot): boolean => ROUTE_EVIDENCE.includes(kind) || holds(kind, false);
  return {
    workloads: unknownFor(spots.find(hidesWorkloads), runtime),
    routes: unknownFor(spots.find(hidesRoutes), runtime),
  };
}

function unknownFor(spot: BlindSpot | undefined, { blindSpotsEventId }: JudgedRuntime): Finding | undefined {
  if (!spot) return undefined;
  return finding('UNKNOWN', {
    stage: 'OBSERVATION',
    reason: spot.cause === 'NOT_WATCHED' ? 'NOT_WATCHED' : 'UNREADABLE',
    rawText: `${spot.kind}: ${spot.detail ?? spot.cause}`,
    eventId: blindSpotsEventId,
  });
}
