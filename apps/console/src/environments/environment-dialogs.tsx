import { useState, type ReactNode } from 'react';
import { asError, type Api } from '../api/api.js';
import { Confirm, WhyField } from '../ui/confirm.js';
import { Labelled, TextField } from '../ui/field.js';
import { Notice } from '../ui/notice.js';
import {
  AddEnvironmentDocument,
  PreviewEditDocument,
  SaveEditDocument,
  type EditFragment,
  type PlaceFragment,
} from './environments.generated.js';

interface Draft {
  parameters: string;
  rollBackOnFailure: boolean;
}

function parse({ parameters, rollBackOnFailure }: Draft): {
  parameters: unknown;
  rollBackOnFailure: boolean;
} {
  try {
    return { parameters: JSON.parse(parameters.trim() || '{}'), rollBackOnFailure };
  } catch (error) {
    throw new Error(`The parameters are not JSON: ${asError(error).message}`, { cause: error });
  }
}

function DraftFields({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }): ReactNode {
  return (
    <>
      <Labelled
        label="Parameters"
        hint="As JSON. Each driver takes those that it names. Name Secrets, and never hold them."
      >
        {(ids) => (
          <textarea
            {...ids}
            rows={6}
            spellCheck={false}
            value={draft.parameters}
            onChange={({ target }) => onChange({ ...draft, parameters: target.value })}
          />
        )}
      </Labelled>
      <label className="check">
        <input
          type="checkbox"
          checked={draft.rollBackOnFailure}
          onChange={({ target }) => onChange({ ...draft, rollBackOnFailure: target.checked })}
        />
        Roll a failed release back to the last proven one
      </label>
    </>
  );
}

export function AddEnvironmentDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [cluster, setCluster] = useState('');
  const [namespace, setNamespace] = useState('');
  const [draft, setDraft] = useState({ parameters: '{}', rollBackOnFailure: false });
  const add = async (api: Api): Promise<void> => {
    const input = {
      name: name.trim(),
      cluster: cluster.trim(),
      namespace: (namespace || name).trim(),
      ...parse(draft),
    };
    await api.mutate(AddEnvironmentDocument, { input });
  };

  return (
    <Confirm title="Add an environment?" verb="Add" onConfirm={add} onClose={onClose}>
      <TextField label="Name" required value={name} onChange={setName} />
      <TextField label="Cluster" required value={cluster} onChange={setCluster} />
      <TextField label="Namespace" placeholder={name} value={namespace} onChange={setNamespace} />
      <DraftFields draft={draft} onChange={setDraft} />
    </Confirm>
  );
}

export function EditEnvironmentDialog({
  environment,
  onClose,
}: {
  environment: PlaceFragment;
  onClose: () => void;
}): ReactNode {
  const { id, name, rollBackOnFailure } = environment;
  const [draft, setDraft] = useState({
    parameters: JSON.stringify(environment.parameters, null, 2),
    rollBackOnFailure,
  });
  const [why, setWhy] = useState('');
  const [preview, setPreview] = useState<EditFragment>();
  const redeployments = preview?.redeployments ?? [];

  const step = async (api: Api): Promise<boolean> => {
    const input = { environment: id, resetParameters: true, why: why.trim() || undefined, ...parse(draft) };
    if (!preview) {
      setPreview((await api.query(PreviewEditDocument, { input })).environmentEdit);
      return false;
    }
    const { editEnvironment: done } = await api.mutate(SaveEditDocument, { input });
    const missed = done.redeployments.find(({ problem }) => problem);
    if (missed)
      throw new Error(`The edit is saved, but ${missed.deploymentId} was not redeployed. ${missed.problem}`);
    return true;
  };

  return (
    <Confirm
      title={`Edit ${name}?`}
      verb={
        !preview
          ? 'Show what it would redeploy'
          : redeployments.length > 0
            ? `Save, and redeploy ${redeployments.length}`
            : 'Save'
      }
      disabled={redeployments.some(({ problem }) => problem)}
      onConfirm={step}
      onClose={onClose}
    >
      <DraftFields draft={draft} onChange={(next) => (setDraft(next), setPreview(undefined))} />
      <WhyField value={why} onChange={setWhy} />
      {preview && redeployments.length === 0 && <Notice tone="idle">Nothing would be redeployed.</Notice>}
      {redeployments.map(({ deploymentId, appVersion, changes, problem }) => (
        <Notice key={deploymentId} tone={problem ? 'bad' : 'warn'}>
          {problem
            ? `${deploymentId} could not be redeployed: ${problem}`
            : `${deploymentId} would be redeployed at version ${appVersion}, with a new ${changes.join(', ')}.`}
        </Notice>
      ))}
    </Confirm>
  );
}
