import { useState } from 'react';
import { useSession } from '../session/session.js';
import { asError, type Api } from './api.js';

export interface Action {
  busy: boolean;
  error: Error | undefined;
  run: (act: (api: Api) => Promise<unknown>) => void;
}

/** Runs a mutation, then has the page read again. */
export function useAction(): Action {
  const { api, link } = useSession();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();

  const run: Action['run'] = (act) => {
    setBusy(true);
    setError(undefined);
    act(api)
      .catch((thrown: unknown) => setError(asError(thrown)))
      .finally(() => {
        setBusy(false);
        link.announceChange();
      });
  };
  return { busy, error, run };
}
