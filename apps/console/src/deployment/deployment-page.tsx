import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Changes } from '../changes/changes.js';
import { DebugView } from '../debug/debug-view.js';
import { DiagnosticsCard } from '../diagnostics/diagnostics-card.js';
import { LastLog } from '../diagnostics/last-log.js';
import { Backups } from '../environments/backups.js';
import { IncidentNotice } from '../incidents/incident-notice.js';
import { useChanges, useLiveQuery, useNow } from '../live/use-live.js';
import { useSession } from '../session/session.js';
import { OperatorsOnly } from '../shell/operators-only.js';
import { debugPath, deploymentPath } from '../shell/paths.js';
import { present, type Shown } from '../status/present.js';
import { Awaiting, Empty, Notice } from '../ui/notice.js';
import { usePageTitle } from '../ui/page.js';
import { Actions } from './actions.js';
import { Advice } from './advice.js';
import { DeploymentHeader } from './deployment-header.js';
import {
  DeploymentDocument,
  type RevisionEntryFragment,
  type StatusFragment,
} from './deployment.generated.js';
import { PathCard } from './path-card.js';
import { Pods } from './pods.js';
import { Resources } from './resources.js';
import { Revisions } from './revisions.js';
import { Serving } from './serving.js';
import { Tasks } from './tasks.js';

export function DeploymentPage({ id, debug }: { id: string; debug: boolean }): ReactNode {
  usePageTitle(debug ? `Debug ${id}` : id);
  const { may } = useSession();
  const now = useNow();
  const { data, error, staleness } = useLiveQuery(DeploymentDocument, { id, deployer: may.seeImages });
  useChanges({ ids: [id] });

  if (!data) return <Awaiting error={error} />;
  const status = data.deploymentStatus && present(data.deploymentStatus, staleness, now);
  const revisions = data.revisions.nodes;
  if (!status && revisions.length === 0) return <NotFound id={id} />;

  return (
    <div className="column" data-stale={(status?.staleness ?? staleness) !== null}>
      {status ? (
        <DeploymentHeader status={status}>
          {may.deploy && (
            <Actions status={status} revisions={revisions} targets={data.rollbackTargets ?? []} />
          )}
        </DeploymentHeader>
      ) : (
        <>
          <h1>{id}</h1>
          <Notice tone="idle">This deployment was removed. Its history stays.</Notice>
        </>
      )}
      {may.seeDetail && (
        <nav className="tabs deployment-tabs" aria-label="Views">
          <Link href={deploymentPath(id)} aria-current={debug ? undefined : 'page'}>
            Status
          </Link>
          <Link href={debugPath(id)} aria-current={debug ? 'page' : undefined}>
            Debug
          </Link>
        </nav>
      )}
      {debug && (
        <OperatorsOnly>
          <DebugView id={id} />
        </OperatorsOnly>
      )}
      {!debug &&
        (status ? (
          <StatusView status={status} revisions={revisions} />
        ) : (
          <div className="columns">
            <Changes filter={{ deploymentId: id }} />
            <Revisions id={id} />
          </div>
        ))}
    </div>
  );
}

function StatusView({
  status,
  revisions,
}: {
  status: Shown<StatusFragment>;
  revisions: RevisionEntryFragment[];
}): ReactNode {
  const { may } = useSession();
  return (
    <>
      {' '}
      <PathCard
        status={status}
        revision={revisions.find(({ number }) => number === status.desiredRevision)}
      />
      <IncidentNotice deploymentId={status.id} />
      <Advice status={status} />
      {may.seeDetail && hasTroubledContainer(status) && <LastLog id={status.id} />}
      {/* The role logs has no debug view to find them in. */}
      {may.seeLogs && !may.seeDetail && <DiagnosticsCard id={status.id} />}
      <div className="columns">
        <div className="column">
          <Pods status={status} />
          <Resources status={status} />
          <Changes filter={{ deploymentId: status.id }} />
        </div>
        <div className="column">
          <Serving status={status} revisions={revisions} />
          <Revisions id={status.id} />
          {revisions.some(({ driver }) => driver) && <Backups id={status.id} />}
          <Tasks id={status.id} />
        </div>
      </div>
    </>
  );
}

/** Only then is its log where to look. */
function hasTroubledContainer({ stage, reason, health, needsAttention }: StatusFragment): boolean {
  if (stage === 'STARTUP' || stage === 'READINESS') return reason !== null;
  return (
    needsAttention && health === 'FAILING' && !['SCHEDULING', 'IMAGE_PULL', 'ROUTE'].includes(stage ?? '')
  );
}

function NotFound({ id }: { id: string }): ReactNode {
  return (
    <Empty icon={SearchX} title="No such deployment">
      <p>
        Candor has no record of <code>{id}</code> that your token may see. If it is about to be deployed, it
        will appear here.
      </p>
      <Link href="/">See all deployments</Link>
    </Empty>
  );
}
