import type { ReactNode } from 'react';
import { useLiveQuery } from '../live/use-live.js';
import { useSession } from '../session/session.js';
import type { Appearance } from '../status/appearance.js';
import { Badge } from '../status/badge.js';
import { formatDuration } from '../ui/format.js';
import { Answered } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Pager, usePaging } from '../ui/pager.js';
import { Ago } from '../ui/time.js';
import {
  type RevisionEntryFragment,
  type RevisionOutcome,
  RevisionsDocument,
} from './deployment.generated.js';
import './revisions.css';

const PAGE_REVISIONS = 8;

const OUTCOMES: Record<RevisionOutcome | 'OPEN', Appearance> = {
  OPEN: { label: 'Open', tone: 'busy' },
  SUCCEEDED: { label: 'Succeeded', tone: 'good' },
  FAILED: { label: 'Failed', tone: 'bad' },
  CANCELLED: { label: 'Cancelled', tone: 'idle' },
  SUPERSEDED: { label: 'Superseded', tone: 'idle' },
};

export function Revisions({ id }: { id: string }): ReactNode {
  const paging = usePaging(PAGE_REVISIONS);
  const live = useLiveQuery(RevisionsDocument, { id, deployer: useSession().may.seeImages, ...paging.page });
  return (
    <Card title="Revisions">
      <Answered live={live}>
        {({ revisions }) => (
          <>
            <ol className="rows revisions">
              {revisions.nodes.map((revision) => (
                <RevisionRow key={revision.number} revision={revision} />
              ))}
            </ol>
            <Pager paging={paging} of={revisions} />
          </>
        )}
      </Answered>
    </Card>
  );
}

function RevisionRow({ revision }: { revision: RevisionEntryFragment }): ReactNode {
  const { number, outcome, openedAt, endedAt, source, images, driver } = revision;
  const tookMs = endedAt === null ? 0 : Date.parse(endedAt) - Date.parse(openedAt);
  return (
    <li>
      <strong>r{number}</strong>
      <div>
        <p>
          <Badge {...OUTCOMES[outcome ?? 'OPEN']} />
          {tookMs > 0 && <span className="muted"> after {formatDuration(tookMs)}</span>}
        </p>
        <p className="muted">{describeOrigin(revision)}</p>
        {driver && (
          <p className="muted">
            Version {driver.appVersion}, with the driver {driver.driver}@{driver.driverVersion}
          </p>
        )}
        {[source, ...(images ?? [])].map((text, index) => text && <code key={index}>{text}</code>)}
      </div>
      <span className="muted">
        <Ago at={openedAt} />
      </span>
    </li>
  );
}

function describeOrigin(revision: RevisionEntryFragment): string {
  const { origin, actor, bound, rollbackOf, repairOf, driver } = revision;
  const who = actor.onBehalfOf ? `${actor.name} for ${actor.onBehalfOf}` : actor.name;
  if (repairOf) return `Candor repaired drift, back to r${repairOf}`;
  if (origin === 'DISCOVERED')
    return `Found in the cluster${rollbackOf ? `, a rollback to r${rollbackOf}` : ''}`;
  if (revision.automaticRollback) return `Candor rolled back to r${rollbackOf}, as the release before failed`;
  if (!rollbackOf && driver?.restoredFrom)
    return `Restored from backup #${driver.restoredFrom.backup} by ${who}`;
  if (!rollbackOf && driver?.promotedFrom)
    return `Promoted from ${driver.promotedFrom.environment} by ${who}`;
  if (!rollbackOf) return `Declared by ${who}`;
  return bound
    ? `Rolled back to r${rollbackOf} by ${who}`
    : `A rollback to r${rollbackOf}, asked for by ${who}`;
}
