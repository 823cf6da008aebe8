import type { ReactNode } from 'react';
import { useLiveQuery } from '../live/use-live.js';
import type { Appearance } from '../status/appearance.js';
import { Badge } from '../status/badge.js';
import { Answered } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Pager, usePaging } from '../ui/pager.js';
import { Ago } from '../ui/time.js';
import { TasksDocument, type TaskState } from './deployment.generated.js';

const PAGE_TASKS = 5;
export const TASK_STATES: Record<TaskState, Appearance> = {
  QUEUED: { label: 'Queued', tone: 'busy' },
  STARTED: { label: 'Started', tone: 'busy' },
  SUCCEEDED: { label: 'Succeeded', tone: 'good' },
  FAILED: { label: 'Failed', tone: 'bad' },
  CANCELLED: { label: 'Cancelled', tone: 'idle' },
};

export function Tasks({ id }: { id: string }): ReactNode {
  const paging = usePaging(PAGE_TASKS);
  const live = useLiveQuery(TasksDocument, { id, ...paging.page });
  if (!live.data?.tasks.totalCount) return null;
  return (
    <Card title="Tasks">
      <Answered live={live}>
        {({ tasks }) => (
          <>
            <ol className="rows revisions">
              {tasks.nodes.map((task) => (
                <li key={task.id}>
                  <strong>#{task.id}</strong>
                  <div>
                    <p>
                      <Badge {...TASK_STATES[task.state]} /> {task.name}
                    </p>
                    {task.result && <pre className="verbatim">{task.result}</pre>}
                  </div>
                  <span className="muted">
                    <Ago at={task.requestedAt} />
                  </span>
                </li>
              ))}
            </ol>
            <Pager paging={paging} of={tasks} />
          </>
        )}
      </Answered>
    </Card>
  );
}
