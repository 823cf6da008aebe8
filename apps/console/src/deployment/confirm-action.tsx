import { useState, type ReactNode } from 'react';
import type { Api } from '../api/api.js';
import { Command } from '../ui/command.js';
import { Confirm, WhyField } from '../ui/confirm.js';
import { Notice } from '../ui/notice.js';
import {
  CancelDocument,
  RetryDocument,
  RollBackDocument,
  SetRepairDocument,
  type RevisionEntryFragment,
  type TargetFragment,
} from './deployment.generated.js';

export interface Proposal {
  kind: 'retry' | 'cancel' | 'rollBack' | 'suspendRepair' | 'resumeRepair';
  id: string;
  desired: RevisionEntryFragment;
  retrySafe: boolean | null;
  /** The revisions to which it could roll back, newest first. */
  targets: TargetFragment[];
}

const WORDING = {
  retry: { verb: 'Retry', effect: 'Any work that it has is queued again, and its deadlines start afresh.' },
  cancel: { verb: 'Cancel', effect: 'Its work stops. What has already reached the cluster stays there.' },
  rollBack: { verb: 'Roll back', effect: 'A new revision opens with the content of an earlier one.' },
  suspendRepair: {
    verb: 'Suspend repair of',
    effect: 'Changes made by hand in the cluster are left as they are, until repair is resumed.',
  },
  resumeRepair: { verb: 'Resume repair of', effect: 'The applier undoes any change that was made by hand.' },
};

export function ConfirmAction({ proposal, onClose }: { proposal: Proposal; onClose: () => void }): ReactNode {
  const { kind, id, desired, retrySafe, targets } = proposal;
  const revision = desired.number;
  const { verb, effect } = WORDING[kind];
  const [why, setWhy] = useState('');
  const [toRevision, setToRevision] = useState(targets[0]?.revision.number);
  const target = targets.find((each) => each.revision.number === toRevision);

  const confirm = async (api: Api): Promise<void> => {
    const input = { deploymentId: id, expectedRevision: revision, why: why.trim() || undefined };
    if (kind === 'retry') await api.mutate(RetryDocument, { input });
    else if (kind === 'cancel') await api.mutate(CancelDocument, { input });
    else if (kind === 'rollBack') await api.mutate(RollBackDocument, { input, toRevision });
    else await api.mutate(SetRepairDocument, { input, suspended: kind === 'suspendRepair' });
  };

  return (
    <Confirm
      title={`${verb} revision ${revision} of ${id}?`}
      verb={`${verb} revision ${revision}`}
      onConfirm={confirm}
      onClose={onClose}
    >
      <p className="muted">{effect}</p>
      {kind === 'retry' && retrySafe === false && (
        <Notice tone="warn">Candor does not advise a retry until the cause is dealt with.</Notice>
      )}
      {kind === 'rollBack' && <TargetField targets={targets} value={toRevision} onChange={setToRevision} />}
      {kind === 'retry' && desired.work.length === 0 && (
        <Notice tone="idle">
          This revision has no work, so nothing is restarted. Candor only waits for proof again.
        </Notice>
      )}
      {kind === 'rollBack' && target?.by === 'USER' && (
        <Notice tone="warn">
          Candor did not apply revision {toRevision}, so this changes nothing in the cluster. Roll back there
          with your own tool, and Candor will wait for proof of it.
        </Notice>
      )}
      {kind === 'rollBack' && target?.command && <Command>{target.command}</Command>}
      <WhyField value={why} onChange={setWhy} />
    </Confirm>
  );
}

interface TargetFieldProps {
  targets: TargetFragment[];
  value: number | undefined;
  onChange: (revision: number) => void;
}

function TargetField({ targets, value, onChange }: TargetFieldProps): ReactNode {
  return (
    <label className="field">
      Go back to
      <select value={value} onChange={(event) => onChange(Number(event.target.value))}>
        {targets.map(({ revision: { number, source, images } }) => (
          <option key={number} value={number}>
            {[`Revision ${number}`, source ?? images?.join(', ')].filter(Boolean).join(': ')}
          </option>
        ))}
      </select>
    </label>
  );
}
