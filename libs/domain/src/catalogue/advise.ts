import { DOUBTS, type Doubt } from './doubts.js';
import { user, type Entry } from './entry.js';
import { PHASE_ENTRIES, STAGE_ENTRIES } from './phases.js';
import { REASONS, type Reason } from './reasons.js';
import type { Health, Owner, Phase, Stage } from './vocabulary.js';

/** User-safe text. It comes from the catalogue alone. */
export interface Advice {
  message: string;
  /** What Candor cannot tell from the evidence. */
  unknowns: string[];
  nextAction: string | null;
  nextActionOwner: Owner | null;
  retrySafe: boolean | null;
}

export interface Situation {
  phase: Phase;
  stage: Stage | null;
  reason: Reason | null;
  timedOut?: boolean;
  health?: Health;
  /** Whose move a worker's failure is, where that is known. */
  owner?: Owner | null;
  blindSpots?: { kind: string }[];
  doubts?: Doubt[];
  /** What is wrong with the app that still runs, while the desired revision has not reached the cluster. */
  meanwhile?: Reason | null;
  canRollBack?: boolean;
  /** The trouble began after an edit to a ConfigMap, which no revision holds. */
  afterConfigEdit?: boolean;
  automaticRollback?: boolean;
}

/** A kind's name may come from the cluster, so only these are ever spelled out. */
const UNSEEN = new Map([
  ['Pod', 'What each instance is doing: no pods were seen.'],
  ['Service', 'Whether traffic reaches the app: no Services were seen.'],
  ['EndpointSlice', 'Whether the routes lead to ready instances: no EndpointSlices were seen.'],
  ['Event', 'Causes that only Events name, such as a failed mount or liveness check: no Events were seen.'],
  ['Node', 'Whether the machines are alive: no Nodes were seen.'],
  ['Lease', 'Whether a machine has just fallen silent: no Leases were seen.'],
  ['Job', 'How each run ended: no Jobs were seen.'],
  ['Ingress', 'Whether an Ingress in front of the app works: none could be seen.'],
]);
const UNSEEN_OTHER = 'The state of some related resources, which could not be seen.';

export const OUTAGE: Entry = {
  message: 'The app is down.',
  action: user('Look at its instances and their log now. The revision that waits has not reached them.'),
};

const AFTER_CONFIG_EDIT: Entry = {
  message: 'This began after its configuration was edited.',
  action: user(
    'Review that edit, and undo it if it is wrong. An earlier revision would use the same configuration.',
  ),
};

const ROLLED_BACK = 'The last release failed, so Candor rolled back to the one that was proven before it.';

/** All user text comes from here, and is put together from the catalogue's fixed sentences alone. */
export function advise(situation: Situation): Advice & { expectedEvidence: string | null } {
  const {
    phase,
    stage,
    reason,
    timedOut,
    meanwhile,
    blindSpots = [],
    doubts = [],
    canRollBack = true,
  } = situation;
  const known = reason === null ? undefined : REASONS[reason];
  const entry = known ?? entryOfPhase(phase, stage);
  const edited = situation.afterConfigEdit ? AFTER_CONFIG_EDIT : undefined;
  const action =
    edited?.action ?? (situation.owner === 'PLATFORM' ? known?.platformAction : undefined) ?? entry.action;
  const expected = known?.expected ?? (stage && STAGE_ENTRIES[stage].expected);
  const timeout =
    timedOut && stage && `The ${STAGE_ENTRIES[stage].name} stage timed out: Candor expected ${expected}.`;
  const trouble = meanwhile && `Until then, the trouble remains. ${REASONS[meanwhile].message}`;
  const unknowns = [
    entry.unknown,
    ...doubts.map((doubt) => DOUBTS[doubt]),
    ...blindSpots.map(({ kind }) => UNSEEN.get(kind) ?? UNSEEN_OTHER),
  ];
  return {
    message: [
      entry.message,
      edited?.message,
      timeout,
      trouble,
      service(situation),
      situation.automaticRollback && ROLLED_BACK,
    ]
      .filter(Boolean)
      .join(' '),
    unknowns: [...new Set(unknowns.filter((text) => text !== undefined))],
    nextAction: (canRollBack ? undefined : action?.firstText) ?? action?.text ?? null,
    nextActionOwner: action?.owner ?? null,
    retrySafe: entry.retrySafe ?? null,
    expectedEvidence: expected ? `${expected.charAt(0).toUpperCase()}${expected.slice(1)}.` : null,
  };
}

function entryOfPhase(phase: Phase, stage: Stage | null): Entry {
  const message = phase === 'STARTING' && stage ? STAGE_ENTRIES[stage].starting : undefined;
  return message ? { message } : PHASE_ENTRIES[phase];
}

/** Bad news is followed by what the reader asks next: whether the app is down. */
function service({ phase, stage, health }: Situation): string | undefined {
  if (phase === 'RUNNING' && health === 'DEGRADED') return 'More instances are starting.';
  if ((phase !== 'FAILED' && phase !== 'DEGRADED') || stage === 'ROUTE') return undefined;
  return health === 'DEGRADED' || health === 'HEALTHY' ? 'The app is still serving.' : undefined;
}
