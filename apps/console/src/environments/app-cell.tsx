import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Staleness } from '../live/staleness.js';
import { useNow } from '../live/use-live.js';
import { deploymentPath } from '../shell/paths.js';
import { PhaseBadge } from '../status/badge.js';
import { present } from '../status/present.js';
import type { DeployedFragment } from './environments.generated.js';

export type AppAction = 'deploy' | 'promote' | 'backUp' | 'restore';

interface AppCellProps {
  deployed: DeployedFragment;
  staleness: Staleness | null;
  /** Those that its driver and its place allow. */
  offered: AppAction[];
  onAction: (action: AppAction) => void;
}

const LABELS: Record<AppAction, string> = {
  deploy: 'Deploy',
  promote: 'Promote',
  backUp: 'Back up',
  restore: 'Restore',
};

export function AppCell({ deployed, staleness, offered, onAction }: AppCellProps): ReactNode {
  const status = present(deployed.status, staleness, useNow());
  const { appVersion, driver, driverVersion } = deployed.revision.driver ?? {};
  const known = status.staleness === null;
  const proven = known && deployed.proven;
  const serving = known && !proven && deployed.serving?.driver?.appVersion;

  return (
    <div className="app-cell" role="group" aria-label={status.id}>
      <p className="inline">
        <PhaseBadge phase={status.phase} />
        <Link href={deploymentPath(status.id)}>Revision {status.desiredRevision}</Link>
        {deployed.ownedByResource && <span className="tag">CandorDeployment</span>}
      </p>
      <p>
        <strong>Version {appVersion}</strong> {proven ? 'is proven.' : 'is not proven.'}
        {serving && ` Version ${serving} serves.`}
      </p>
      <p className="muted">{status.phase === 'RUNNING' ? `${driver}@${driverVersion}` : status.message}</p>
      <div className="inline">
        {offered.map((action) => (
          <button
            key={action}
            className="button"
            disabled={!known || (action === 'promote' && !proven)}
            onClick={() => onAction(action)}
          >
            {LABELS[action]}
          </button>
        ))}
      </div>
    </div>
  );
}
