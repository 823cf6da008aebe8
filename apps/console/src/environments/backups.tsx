import type { ReactNode } from 'react';
import { TASK_STATES } from '../deployment/tasks.js';
import { useLiveQuery } from '../live/use-live.js';
import { useSession } from '../session/session.js';
import { Badge } from '../status/badge.js';
import { Answered } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Pager, usePaging } from '../ui/pager.js';
import { Ago, Due } from '../ui/time.js';
import { BackupsDocument } from './environments.generated.js';

const PAGE_BACKUPS = 5;

export function Backups({ id }: { id: string }): ReactNode {
  const paging = usePaging(PAGE_BACKUPS);
  const live = useLiveQuery(BackupsDocument, { id, deployer: useSession().may.seeImages, ...paging.page });
  if (!live.data?.backups.totalCount) return null;

  return (
    <Card title="Backups">
      <Answered live={live}>
        {({ backups }) => (
          <>
            <ol className="rows revisions">
              {backups.nodes.map((backup) => (
                <li key={backup.id}>
                  <strong>#{backup.id}</strong>
                  <div>
                    <p>
                      <Badge {...TASK_STATES[backup.state]} /> r{backup.revision}, version {backup.appVersion}
                    </p>
                    {backup.state === 'SUCCEEDED' && (
                      <p className="muted">
                        {backup.restorable ? 'Expires' : 'Expired'} <Due at={backup.expiresAt} />
                      </p>
                    )}
                    {backup.location && <code>{backup.location}</code>}
                  </div>
                  <span className="muted">
                    <Ago at={backup.requestedAt} />
                  </span>
                </li>
              ))}
            </ol>
            <Pager paging={paging} of={backups} />
          </>
        )}
      </Answered>
    </Card>
  );
}
