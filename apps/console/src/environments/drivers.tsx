import type { ReactNode } from 'react';
import type { Live } from '../live/use-live.js';
import { Command } from '../ui/command.js';
import { Answered } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import type { DriversQuery } from './environments.generated.js';

export function Drivers({ live }: { live: Live<DriversQuery> }): ReactNode {
  return (
    <Card title="Drivers" note="Each says how one application is run.">
      <Answered live={live}>
        {({ drivers }) =>
          drivers.length === 0 ? (
            <div className="card-body">
              <p className="muted">There is none yet. An admin adds one from a folder or a git URL:</p>
              <Command>candor driver add FOLDER</Command>
            </div>
          ) : (
            <Table
              label="Versions of drivers"
              columns={['Driver', 'Description', 'App versions', 'Jobs', 'Added']}
              folds
            >
              <tbody>
                {drivers.map(({ name, version, description, appVersions, jobs, origin, addedAt }) => (
                  <tr key={`${name}@${version}`}>
                    <td title={origin ?? undefined}>
                      <code>{`${name}@${version}`}</code>
                    </td>
                    <td className="own-line wraps">{description}</td>
                    <td data-label="App versions">{appVersions.join(', ')}</td>
                    <td data-label="Jobs">{jobs.join(', ') || 'None'}</td>
                    <td data-label="Added">
                      <Ago at={addedAt} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </Answered>
    </Card>
  );
}
