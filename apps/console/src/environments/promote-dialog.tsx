import { useState, type ReactNode } from 'react';
import type { Api } from '../api/api.js';
import { Confirm, WhyField } from '../ui/confirm.js';
import { SelectField } from '../ui/field.js';
import { Notice } from '../ui/notice.js';
import { describeFailure, describeJobs, placeIdOf } from './describe.js';
import {
  PromoteAppDocument,
  type DeployedFragment,
  type DriverEntryFragment,
  type PlaceFragment,
} from './environments.generated.js';
import { requireVacant } from './require-vacant.js';

interface PromoteDialogProps {
  deployed: DeployedFragment;
  /** The same app, in every environment. */
  siblings: DeployedFragment[];
  environments: PlaceFragment[];
  driver: DriverEntryFragment | undefined;
  onClose: () => void;
}

export function PromoteDialog({
  deployed,
  siblings,
  environments,
  driver,
  onClose,
}: PromoteDialogProps): ReactNode {
  const { status, revision } = deployed;
  const from = placeIdOf(deployed);
  const others = environments.filter(({ id }) => id !== from);
  const next = environments[environments.findIndex(({ id }) => id === from) + 1] ?? others[0];
  const [to, setTo] = useState(next?.id ?? '');
  const [why, setWhy] = useState('');
  const target = others.find(({ id }) => id === to);
  const replaced = siblings.find((each) => placeIdOf(each) === to);
  const { appVersion, artifact, driver: name, driverVersion } = revision.driver ?? {};

  const promote = async (api: Api): Promise<void> => {
    if (!replaced) await requireVacant(api, `${to}/${status.name}`);
    await api.mutate(PromoteAppDocument, {
      input: {
        app: status.name,
        from,
        to,
        fromRevision: revision.number,
        expectedRevision: replaced?.status.desiredRevision,
        why: why.trim() || undefined,
      },
    });
  };

  return (
    <Confirm
      title={`Promote version ${appVersion} of ${status.name}?`}
      verb={`Promote to ${target?.name}`}
      onConfirm={promote}
      onClose={onClose}
    >
      <SelectField
        label="To"
        value={to}
        onChange={setTo}
        options={others.map(({ id, name }) => [id, `${name} (${id})`])}
      />
      <Notice tone="idle">
        {to}/{status.name} gets version {appVersion}
        {artifact && `, the image ${artifact}`} and the driver {name}@{driverVersion}
        {replaced
          ? `, in place of version ${replaced.revision.driver?.appVersion}. It keeps its own parameters.`
          : ', with the parameters of its environment.'}{' '}
        {describeJobs(driver, replaced !== undefined)} {describeFailure(target)}
      </Notice>
      <WhyField value={why} onChange={setWhy} />
    </Confirm>
  );
}
