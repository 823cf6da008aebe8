import { Layers, Plus, Rocket } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useChanges, useLiveQuery, useLiveRead } from '../live/use-live.js';
import { useSession } from '../session/session.js';
import { Answered, Empty } from '../ui/notice.js';
import { Card, PageHeader } from '../ui/page.js';
import { Pager, usePaging } from '../ui/pager.js';
import { AppCell, type AppAction } from './app-cell.js';
import { AppTable } from './app-table.js';
import { BackUpDialog, RestoreDialog } from './backup-dialogs.js';
import { DeployDialog } from './deploy-dialog.js';
import { placeIdOf } from './describe.js';
import { Drivers } from './drivers.js';
import { AddEnvironmentDialog, EditEnvironmentDialog } from './environment-dialogs.js';
import {
  DriversDocument,
  EnvironmentsDocument,
  type DeployedFragment,
  type DriverEntryFragment,
} from './environments.generated.js';
import { PromoteDialog } from './promote-dialog.js';
import './environments.css';

const PAGE_DEPLOYMENTS = 200;

export function EnvironmentsPage(): ReactNode {
  const { may } = useSession();
  const paging = usePaging(PAGE_DEPLOYMENTS);
  const live = useLiveQuery(EnvironmentsDocument, { deployer: may.seeImages, ...paging.page });
  const driverList = useLiveRead('drivers', (api) => api.query(DriversDocument, {}), {
    enabled: may.seeImages,
    onChanges: false,
  });
  // Fixed when it opens: what is confirmed is what was shown, or the server refuses.
  const [dialog, setDialog] = useState<ReactNode>(null);
  useChanges({ ids: live.data?.driverDeployments.nodes.map(({ status }) => status.id) ?? [] });
  const drivers = driverList.data?.drivers ?? [];
  const environments = live.data?.environments ?? [];
  const onClose = (): void => setDialog(null);

  const driverOf = ({ revision: { driver } }: DeployedFragment): DriverEntryFragment | undefined =>
    drivers.find(({ name, version }) => name === driver?.driver && version === driver.driverVersion);

  const offered = (deployed: DeployedFragment): AppAction[] => {
    const { jobs } = (may.deploy && driverOf(deployed)) || {};
    if (!jobs) return [];
    const promotes = environments.length > 1 && environments.some(({ id }) => id === placeIdOf(deployed));
    return [
      ...(deployed.ownedByResource ? [] : (['deploy'] as const)),
      ...(promotes ? (['promote'] as const) : []),
      ...(jobs.includes('backup') ? (['backUp', 'restore'] as const) : []),
    ];
  };

  const open = (action: AppAction, deployed: DeployedFragment, siblings: DeployedFragment[]): void => {
    const shared = { deployed, onClose };
    setDialog(
      {
        deploy: <DeployDialog {...shared} drivers={drivers} environments={environments} />,
        promote: (
          <PromoteDialog
            {...shared}
            siblings={siblings}
            environments={environments}
            driver={driverOf(deployed)}
          />
        ),
        backUp: <BackUpDialog {...shared} />,
        restore: <RestoreDialog {...shared} siblings={siblings} />,
      }[action],
    );
  };

  const tools = (
    <>
      {may.operate && (
        <button className="button" onClick={() => setDialog(<AddEnvironmentDialog onClose={onClose} />)}>
          <Plus /> Add an environment
        </button>
      )}
      {may.deploy && drivers.length > 0 && environments.length > 0 && (
        <button
          className="button primary"
          onClick={() =>
            setDialog(<DeployDialog drivers={drivers} environments={environments} onClose={onClose} />)
          }
        >
          <Rocket /> Deploy an app
        </button>
      )}
    </>
  );

  return (
    <>
      <PageHeader title="Environments">
        What drivers have deployed, and what is proven in each environment.
      </PageHeader>
      <Card title="Apps" tools={tools}>
        <Answered live={live}>
          {({ driverDeployments }) => (
            <>
              <AppTable
                environments={environments}
                deployments={driverDeployments.nodes}
                partial={driverDeployments.pageInfo.hasNextPage || paging.page.after !== null}
                onEdit={
                  may.operate
                    ? (environment) =>
                        setDialog(<EditEnvironmentDialog environment={environment} onClose={onClose} />)
                    : undefined
                }
                cell={(deployed, siblings) => (
                  <AppCell
                    deployed={deployed}
                    staleness={live.staleness}
                    offered={offered(deployed)}
                    onAction={(action) => open(action, deployed, siblings)}
                  />
                )}
              />
              {driverDeployments.nodes.length === 0 && (
                <Empty icon={Layers} title="No driver has deployed anything yet" />
              )}
              <Pager paging={paging} of={driverDeployments} />
            </>
          )}
        </Answered>
      </Card>
      {may.seeImages && <Drivers live={driverList} />}
      {dialog}
    </>
  );
}
