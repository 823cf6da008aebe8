import { useState, type ReactNode } from 'react';
import type { Api } from '../api/api.js';
import { useLiveQuery } from '../live/use-live.js';
import { Confirm, WhyField } from '../ui/confirm.js';
import { SelectField } from '../ui/field.js';
import { formatInstant } from '../ui/format.js';
import { Awaiting, Notice } from '../ui/notice.js';
import {
  BackUpAppDocument,
  BackupsDocument,
  RestoreAppDocument,
  type DeployedFragment,
} from './environments.generated.js';

const LATEST_BACKUPS = 100;

interface DialogProps {
  deployed: DeployedFragment;
  onClose: () => void;
}

export function BackUpDialog({ deployed: { status }, onClose }: DialogProps): ReactNode {
  const input = { deploymentId: status.id, expectedRevision: status.desiredRevision };
  return (
    <Confirm
      title={`Back up ${status.id}?`}
      verb="Back up"
      onConfirm={(api) => api.mutate(BackUpAppDocument, { input })}
      onClose={onClose}
    >
      <p className="muted">
        The driver’s backup Job runs beside the app. Until it has ended, nothing can be deployed or restored
        here. The deployment’s page shows how it went.
      </p>
    </Confirm>
  );
}

export function RestoreDialog({
  deployed,
  siblings,
  onClose,
}: DialogProps & { siblings: DeployedFragment[] }): ReactNode {
  const { id, desiredRevision } = deployed.status;
  const [from, setFrom] = useState(id);
  const [chosen, setChosen] = useState('');
  const [why, setWhy] = useState('');
  // Read once, so that a newer backup cannot take the place of the one that is shown.
  const { data, error, superseded } = useLiveQuery(
    BackupsDocument,
    { id: from, deployer: true, first: LATEST_BACKUPS },
    { once: true },
  );
  const backups = superseded ? undefined : data?.backups.nodes.filter(({ restorable }) => restorable);
  const backup = backups?.find((each) => String(each.id) === chosen) ?? backups?.[0];
  const timeOf = (at: string): string => formatInstant(Date.parse(at));

  const restore = (api: Api): Promise<unknown> =>
    api.mutate(RestoreAppDocument, {
      input: {
        deploymentId: id,
        from,
        backup: backup?.id ?? 0,
        expectedRevision: desiredRevision,
        why: why.trim() || undefined,
      },
    });

  return (
    <Confirm
      title={`Restore ${id}?`}
      verb="Replace its data"
      disabled={!backup}
      onConfirm={restore}
      onClose={onClose}
    >
      <SelectField
        label="From"
        value={from}
        onChange={(source) => (setFrom(source), setChosen(''))}
        options={siblings.map(({ status }) => [status.id, status.id])}
      />
      {!backups && <Awaiting error={error} />}
      {backups?.length === 0 && <Notice tone="idle">{from} has no backup that can be restored.</Notice>}
      {backups && backup && (
        <>
          <SelectField
            label="Backup"
            value={String(backup.id)}
            onChange={setChosen}
            options={backups.map((each) => [
              String(each.id),
              `#${each.id}, version ${each.appVersion}, ${timeOf(each.requestedAt)}`,
            ])}
          />
          <Notice tone="warn">
            The data of {id} is replaced with that of {timeOf(backup.requestedAt)}, and what it holds now is
            lost. It then runs version {backup.appVersion}, with the driver {backup.driver}@
            {backup.driverVersion}.
          </Notice>
        </>
      )}
      <WhyField value={why} onChange={setWhy} />
    </Confirm>
  );
}
