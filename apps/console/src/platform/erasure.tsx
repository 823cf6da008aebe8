import { useState, type ReactNode, type SubmitEvent } from 'react';
import { useAction } from '../api/use-action.js';
import { humanize } from '../ui/format.js';
import { Notice } from '../ui/notice.js';
import { Card, Fact } from '../ui/page.js';
import { EraseScopeDocument, PreviewErasureDocument, type ErasureFragment } from './erasure.generated.js';

const KINDS = ['clusters', 'deployments', 'tokens', 'webhooks', 'badges', 'mutes', 'environments'] as const;

export function Erasure(): ReactNode {
  const action = useAction();
  const [scope, setScope] = useState('');
  const [listed, setListed] = useState<ErasureFragment>();
  const [erased, setErased] = useState<string>();

  const preview = (event: SubmitEvent): void => {
    event.preventDefault();
    setErased(undefined);
    setListed(undefined);
    action.run(async (api) =>
      setListed((await api.query(PreviewErasureDocument, { scope: scope.trim() })).erasure),
    );
  };
  const erase = (chosen: string): void =>
    action.run(async (api) => {
      await api.mutate(EraseScopeDocument, { scope: chosen });
      setListed(undefined);
      setErased(chosen);
    });

  return (
    <Card title="Erasure" note="Removes a tenant’s events and history for good.">
      <div className="card-body">
        <form className="inline-form" onSubmit={preview}>
          <label className="field">
            Scope
            <input
              required
              placeholder="*/acme-*"
              spellCheck={false}
              value={scope}
              onChange={(event) => setScope(event.target.value)}
            />
          </label>
          <button className="button" disabled={action.busy}>
            List what would go
          </button>
        </form>
        {listed && <Listing erasure={listed} busy={action.busy} onErase={() => erase(listed.scope)} />}
        {erased && <Notice tone="idle">{erased} was erased.</Notice>}
        {action.error && <Notice tone="bad">{action.error.message}</Notice>}
      </div>
    </Card>
  );
}

function Listing({
  erasure,
  busy,
  onErase,
}: {
  erasure: ErasureFragment;
  busy: boolean;
  onErase: () => void;
}): ReactNode {
  const kinds = KINDS.filter((kind) => erasure[kind].length > 0);
  if (kinds.length === 0) return <Notice tone="idle">Candor holds nothing in {erasure.scope}.</Notice>;
  return (
    <>
      <dl className="facts">
        {kinds.map((kind) => (
          <Fact key={kind} label={humanize(kind)}>
            {erasure[kind].join(', ')}
          </Fact>
        ))}
      </dl>
      {erasure.observed.length > 0 ? (
        <Notice tone="warn">
          Nothing can be erased while these are observed: {erasure.observed.join(', ')}.
        </Notice>
      ) : (
        <div className="inline">
          <button className="button" disabled={busy} onClick={onErase}>
            Erase {erasure.scope} for good
          </button>
        </div>
      )}
    </>
  );
}
