import type { AuditEvent, Revision, StatusTransition } from '#sdk/types';
import { stateColour } from '../output/colour.js';
import type { CsvCell } from '../output/csv.js';
import type { Cell } from '../output/table.js';
import { formatElapsed, formatTime } from '../output/time.js';
import { inWords } from '../status/status-view.js';

/** How one kind of record is shown: table headings for people, and GraphQL field names for CSV. */
export interface Layout<Item> {
  table: Record<string, (item: Item) => Cell>;
  csv: Record<string, (item: Item) => CsvCell>;
}

interface Acted {
  actor: StatusTransition['actor'] | null;
}

export const who = ({ actor }: Acted): string | undefined =>
  actor?.onBehalfOf ? `${actor.name} for ${actor.onBehalfOf}` : actor?.name;

export const ACTOR_COLUMNS: Layout<Acted>['csv'] = {
  'actor.kind': ({ actor }) => actor?.kind ?? null,
  'actor.name': ({ actor }) => actor?.name ?? null,
  'actor.onBehalfOf': ({ actor }) => actor?.onBehalfOf ?? null,
};

export function columns<Field extends string>(...fields: Field[]): Layout<Record<Field, CsvCell>>['csv'] {
  return Object.fromEntries(fields.map((field) => [field, (item: Record<Field, CsvCell>) => item[field]]));
}

export const TRANSITIONS: Layout<StatusTransition> = {
  table: {
    // To the millisecond: a rounded time, given to `--at`, would show the status before this one.
    TIME: ({ at }) => at,
    REVISION: ({ revision }) => revision,
    PHASE: ({ phase, removed }) => (removed ? 'removed' : { text: phase, colour: stateColour(phase) }),
    HEALTH: ({ health }) => ({ text: health, colour: stateColour(health) }),
    REASON: ({ reason }) => reason,
    BY: who,
    MESSAGE: ({ task, message }) => (task ? `Task ${task.name}: ${inWords(task.state)}` : message),
  },
  csv: {
    ...columns('at', 'revision', 'phase', 'stage', 'reason', 'health', 'message', 'removed'),
    'task.name': ({ task }) => task?.name ?? null,
    'task.state': ({ task }) => task?.state ?? null,
    ...ACTOR_COLUMNS,
    eventIds: ({ eventIds }) => eventIds.join(' '),
  },
};

export const EVENTS: Layout<AuditEvent> = {
  table: {
    TIME: ({ recordedAt }) => recordedAt,
    SUBJECT: ({ deploymentId, cluster }) => deploymentId ?? cluster,
    REVISION: ({ revision }) => revision,
    TYPE: ({ type }) => type,
    BY: who,
    SUMMARY: ({ summary, rejection }) =>
      rejection ? { text: `${summary} [${rejection}]`, colour: 'yellow' } : summary,
  },
  csv: {
    ...columns('id', 'recordedAt', 'occurredAt', 'type', 'cluster', 'deploymentId', 'revision', 'attempt'),
    ...ACTOR_COLUMNS,
    ...columns('correlationId', 'summary', 'rejection'),
  },
};

export const REVISIONS: Layout<Revision> = {
  table: {
    OPENED: ({ openedAt }) => formatTime(openedAt),
    REVISION: ({ number, rollbackOf, repairOf }) => {
      if (repairOf !== null) return `${number} (Candor's repair of ${repairOf})`;
      return rollbackOf === null ? number : `${number} (back to ${rollbackOf})`;
    },
    OUTCOME: ({ outcome }) => outcome ?? 'under way',
    BY: (revision) => revision.manager ?? who(revision),
    CONTENT: contentOf,
    STAGES: stageTimes,
  },
  csv: {
    ...columns('number', 'origin', 'openedAt', 'endedAt', 'outcome', 'rollbackOf', 'source', 'manager'),
    images: ({ images }) => images?.join(' ') ?? null,
    ...ACTOR_COLUMNS,
    stages: stageTimes,
  },
};

export function contentOf({ driver, source, images }: Revision): string | undefined {
  if (!driver) return source ?? images?.join(' ');
  const { promotedFrom, restoredFrom } = driver;
  const from = restoredFrom ? `backup ${restoredFrom.backup}` : (promotedFrom?.environment ?? source);
  return `${driver.driver}@${driver.driverVersion}, version ${driver.appVersion}${from ? ` from ${from}` : ''}`;
}

/** `queue 2s, build 1m4s`. */
function stageTimes({ stages }: Revision): string {
  const spentMs = new Map<string, number>();
  for (const { stage, from, to } of stages) {
    if (stage && to) spentMs.set(stage, (spentMs.get(stage) ?? 0) + Date.parse(to) - Date.parse(from));
  }
  return [...spentMs].map(([stage, ms]) => `${inWords(stage)} ${formatElapsed(ms)}`).join(', ');
}
