import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { placeIdOf } from './describe.js';
import type { DeployedFragment, PlaceFragment } from './environments.generated.js';

interface AppTableProps {
  environments: PlaceFragment[];
  /** Sorted by name. */
  deployments: DeployedFragment[];
  /** There are other pages, which may hold more of the first app and the last. */
  partial: boolean;
  onEdit?: (environment: PlaceFragment) => void;
  cell: (deployed: DeployedFragment, siblings: DeployedFragment[]) => ReactNode;
}

/** A row for each app, and a column for each environment or other namespace. */
export function AppTable({ environments, deployments, partial, onEdit, cell }: AppTableProps): ReactNode {
  const apps = [...new Set(deployments.map(({ status }) => status.name))];
  const places = [...new Set([...environments.map(({ id }) => id), ...deployments.map(placeIdOf)])].map(
    (id) => ({
      id,
      environment: environments.find((each) => each.id === id),
    }),
  );
  if (places.length === 0) return null;

  return (
    <div className="table app-table" role="group" aria-label="Apps by environment" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">App</th>
            {places.map(({ id, environment }) => (
              <th key={id} scope="col">
                <span className="inline">
                  <strong>{environment?.name ?? 'No environment'}</strong> {id}
                  {environment && onEdit && (
                    <button
                      className="button quiet icon"
                      aria-label={`Edit ${environment.name}`}
                      onClick={() => onEdit(environment)}
                    >
                      <Pencil />
                    </button>
                  )}
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {apps.map((app) => {
            const siblings = deployments.filter(({ status }) => status.name === app);
            const absent =
              partial && [apps[0], apps.at(-1)].includes(app) ? 'Not on this page' : 'Not deployed';
            return (
              <tr key={app}>
                <th scope="row">{app}</th>
                {places.map(({ id }) => {
                  const deployed = siblings.find((each) => placeIdOf(each) === id);
                  return (
                    <td key={id}>
                      {deployed ? cell(deployed, siblings) : <span className="muted">{absent}</span>}
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
