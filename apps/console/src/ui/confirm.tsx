import { useEffect, useId, useRef, type ReactNode } from 'react';
import type { Api } from '../api/api.js';
import { useAction } from '../api/use-action.js';
import { Notice } from './notice.js';
import './confirm.css';

interface ConfirmProps {
  title: string;
  /** The button that does it. */
  verb: string;
  disabled?: boolean;
  /** The dialog stays open if this fails, or gives false. */
  onConfirm: (api: Api) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function Confirm({
  title,
  verb,
  disabled = false,
  onConfirm,
  onClose,
  children,
}: ConfirmProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog ref={dialog} className="confirm" aria-labelledby={titleId} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          action.run(async (api) => (await onConfirm(api)) !== false && dialog.current?.close());
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        {action.error && <Notice tone="bad">{action.error.message}</Notice>}
        <footer className="inline">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Leave as is
          </button>
          <button className="button primary" disabled={disabled || action.busy}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

export function WhyField({ value, onChange }: { value: string; onChange: (why: string) => void }): ReactNode {
  return (
    <label className="field">
      Why (optional, kept in the audit trail)
      <input value={value} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}
