import { EVENT_TYPES } from '#domain/audit/event-types';
import { badInput } from '#domain/errors';
import { parseDeploymentId } from '#domain/identifiers';
import { UNREADABLE_EVENT } from '#events/codec/event-codec';
import type { EventFilter } from '#read-models/audit/find-events';

const UNAUDITED_TYPES = ['ViewConfirmed', 'ReportsStored', 'BaselinePart', 'StreamErased'];
const AUDITED_TYPES = [...EVENT_TYPES.filter((type) => !UNAUDITED_TYPES.includes(type)), UNREADABLE_EVENT];

/** A filter that can match nothing is refused, or a typing mistake would read as "it never happened". */
export function checkFilter({ deploymentId, type, from, to }: EventFilter): void {
  if (deploymentId != null) parseDeploymentId(deploymentId, 'filter.deploymentId');
  if (from != null && to != null && from > to) throw badInput('filter.from', 'is later than filter.to');
  const unknown = type?.find((each) => !AUDITED_TYPES.includes(each));
  if (unknown === undefined) return;
  const alike = AUDITED_TYPES.filter((each) => each.toLowerCase().includes(unknown.toLowerCase()));
  const offered = (alike.length > 0 ? alike : AUDITED_TYPES).join(', ');
  throw badInput(
    'filter.type',
    `${JSON.stringify(unknown.slice(0, 80))} is no audited type. Try: ${offered}`,
  );
}
