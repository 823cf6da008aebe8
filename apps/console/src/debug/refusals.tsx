import { Diamond } from 'lucide-react';
import type { ReactNode } from 'react';
import { Clock } from '../ui/time.js';
import type { EvidenceFragment } from './debug.generated.js';
import { REFUSALS } from './lanes.js';
import { EventsLink } from './selection.js';

/** Explains the timeline's diamonds: one line for each cause, with its latest case. `events` are newest first. */
export function Refusals({ events }: { events: EvidenceFragment[] }): ReactNode {
  const causes = Map.groupBy(events, ({ rejection }) => rejection);
  return [...causes].map(
    ([rejection, refused]) =>
      rejection &&
      refused[0] && (
        <p key={rejection} className="refusal" data-tone="bad">
          <Diamond className="toned" />
          <span>
            <strong className="toned">
              Refused at <Clock at={refused[0].recordedAt} />.
            </strong>{' '}
            {REFUSALS[rejection]}
          </span>
          <EventsLink ids={refused.map(({ id }) => id)} />
        </p>
      ),
  );
}
