import { ChartBar } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLiveQuery } from '../live/use-live.js';
import { formatCount, formatDuration, humanize } from '../ui/format.js';
import { Answered, Empty } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { StageDurationsDocument, type StageDurationsQuery } from './platform.generated.js';
import './stage-chart.css';

export function StageChart(): ReactNode {
  const live = useLiveQuery(StageDurationsDocument, {}, { onChanges: false });
  return (
    <Card
      title="Time in each stage"
      note="Median solid, 95th percentile pale. The latest 1,000 revisions that ended."
    >
      <Answered live={live}>
        {({ stageDurations }) =>
          stageDurations.length > 0 ? (
            <Bars stages={stageDurations} />
          ) : (
            <Empty icon={ChartBar} title="No rollout has been timed yet">
              <p>The chart fills in as Candor watches revisions roll out.</p>
            </Empty>
          )
        }
      </Answered>
    </Card>
  );
}

function Bars({ stages }: { stages: StageDurationsQuery['stageDurations'] }): ReactNode {
  const longestMs = Math.max(1, ...stages.map(({ p95Ms }) => p95Ms));
  const width = (ms: number): string => `${(100 * ms) / longestMs}%`;
  return (
    <Table label="Stage times" columns={['Stage', 'Time', 'Median', 'p95', 'Revisions']}>
      <tbody>
        {stages.map(({ stage, revisions, medianMs, p95Ms }) => (
          <tr key={stage}>
            <td>{humanize(stage)}</td>
            <td className="stage-bars">
              <div aria-hidden="true">
                <span style={{ width: width(p95Ms) }} />
                <span style={{ width: width(medianMs) }} />
              </div>
            </td>
            <td>
              <strong>{formatDuration(medianMs)}</strong>
            </td>
            <td>{formatDuration(p95Ms)}</td>
            <td className="muted">{formatCount(revisions)}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
