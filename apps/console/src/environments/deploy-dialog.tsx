import { useState, type ReactNode } from 'react';
import type { Api } from '../api/api.js';
import { Confirm, WhyField } from '../ui/confirm.js';
import { SelectField, TextField } from '../ui/field.js';
import { Notice } from '../ui/notice.js';
import { describeFailure, describeJobs, placeIdOf } from './describe.js';
import {
  DeployAppDocument,
  type DeployedFragment,
  type DriverEntryFragment,
  type PlaceFragment,
} from './environments.generated.js';
import { requireVacant } from './require-vacant.js';
import { fieldsOf, patchOf, textOf, valueAt, type SchemaField } from './schema-fields.js';

interface DeployDialogProps {
  drivers: DriverEntryFragment[];
  environments: PlaceFragment[];
  /** For an app that is deployed already. */
  deployed?: DeployedFragment;
  onClose: () => void;
}

const keyOf = ({ name, version }: DriverEntryFragment): string => `${name}@${version}`;

export function DeployDialog({ drivers, environments, deployed, onClose }: DeployDialogProps): ReactNode {
  const current = deployed?.revision.driver;
  const [place, setPlace] = useState(deployed ? placeIdOf(deployed) : (environments[0]?.id ?? ''));
  const [name, setName] = useState(deployed?.status.name ?? '');
  const [chosen, setChosen] = useState(current ? `${current.driver}@${current.driverVersion}` : '');
  const [appVersion, setAppVersion] = useState(current?.appVersion ?? '');
  const [typedImage, setImage] = useState<string>();
  const [edits, setEdits] = useState<Partial<Record<string, string>>>({});
  const [why, setWhy] = useState('');

  const driver = drivers.find((each) => keyOf(each) === chosen) ?? drivers[0];
  if (!driver) return null;
  const environment = environments.find(({ id }) => id === place);
  const kept = current?.driver === driver.name ? current : null;
  const keptImage = kept?.appVersion === appVersion ? kept.artifact : null;
  const fields = fieldsOf(driver.parameterSchema);
  const deploymentId = `${place}/${name.trim()}`;

  const deploy = async (api: Api): Promise<void> => {
    if (!deployed) await requireVacant(api, deploymentId);
    await api.mutate(DeployAppDocument, {
      input: {
        deploymentId,
        driver: driver.name,
        driverVersion: driver.version,
        appVersion: appVersion.trim(),
        artifact: typedImage?.trim() || undefined,
        parameters: patchOf(fields, edits),
        expectedRevision: deployed?.status.desiredRevision,
        why: why.trim() || undefined,
      },
    });
  };

  return (
    <Confirm
      title={deployed ? `Deploy ${deployed.status.id}?` : 'Deploy an app?'}
      verb="Deploy"
      onConfirm={deploy}
      onClose={onClose}
    >
      {!deployed && (
        <>
          <SelectField
            label="Environment"
            value={place}
            onChange={setPlace}
            options={environments.map(({ id, name }) => [id, `${name} (${id})`])}
          />
          <TextField label="Name" required value={name} onChange={setName} />
        </>
      )}
      <SelectField
        label="Driver"
        hint={driver.description}
        value={keyOf(driver)}
        onChange={setChosen}
        options={drivers.map((each) => [keyOf(each), keyOf(each)])}
      />
      <TextField
        label="App version"
        hint={`This driver supports ${driver.appVersions.join(', ')}.`}
        required
        value={appVersion}
        onChange={setAppVersion}
      />
      <TextField
        label="Image"
        placeholder={keptImage ?? 'The driver’s own'}
        value={typedImage ?? ''}
        onChange={setImage}
      />
      {fields.map((field) => (
        <ParameterField
          key={field.path.join('.')}
          field={field}
          value={edits[field.path.join('.')] ?? textOf(valueAt(kept?.parameters, field.path))}
          inherited={textOf(valueAt(environment?.parameters, field.path) ?? field.defaultValue)}
          onChange={(text) => setEdits({ ...edits, [field.path.join('.')]: text })}
        />
      ))}
      <WhyField value={why} onChange={setWhy} />
      <Notice tone="idle">
        A revision of {name.trim() ? deploymentId : 'the app'} opens
        {appVersion && `, with version ${appVersion}`}. {describeJobs(driver, deployed !== undefined)}{' '}
        {describeFailure(environment)}
      </Notice>
    </Confirm>
  );
}

interface ParameterFieldProps {
  field: SchemaField;
  value: string;
  /** What applies while it is empty. */
  inherited: string;
  onChange: (text: string) => void;
}

function ParameterField({
  field: { label, hint, choices, required },
  inherited,
  ...input
}: ParameterFieldProps): ReactNode {
  if (!choices)
    return (
      <TextField
        {...input}
        label={label}
        hint={hint}
        placeholder={inherited}
        required={required && inherited === ''}
      />
    );
  const options = choices.map((choice): [string, string] => [choice, choice]);
  return (
    <SelectField
      {...input}
      label={label}
      hint={hint}
      options={[['', inherited ? `Not set (${inherited})` : 'Not set'], ...options]}
    />
  );
}
