import type { SettingsOf } from '#config/schema';
import { usageError } from '#domain/errors';
import { locateCluster } from '#kubernetes/client/locate';
import type { AgentSettings } from './run-agent.js';

type Options = SettingsOf<'agent'>;

export function agentSettingsOf(options: Options): AgentSettings {
  const { cluster, namespace, kind, poll, clusterUid, hashKey, apply, diagnostics, healthHost, healthPort } =
    options;
  const input = inputOf(options);
  if (apply && input.from === 'file') throw usageError('--apply needs a cluster, not --from');
  if (options.controller && !apply) throw usageError('--controller needs --apply');
  const health = healthPort === undefined ? undefined : { host: healthHost, port: healthPort };
  return {
    cluster,
    namespaces: namespace,
    extraKinds: kind,
    rulesFile: options.rules,
    catalogue: options.catalogue,
    probes: options.probes,
    configMaps: options.configMaps,
    pollMs: poll,
    clusterUid,
    hashKey,
    apply,
    controller: options.controller,
    diagnostics,
    health,
    input,
  };
}

function inputOf({ from: file, kubeconfig, context }: Options): AgentSettings['input'] {
  if (file && (kubeconfig ?? context)) throw usageError('give either --from or a kubeconfig, not both');
  if (file) return { from: 'file', file };
  const location = locateCluster({ kubeconfig, context }, process.env);
  if (location) return location;
  throw usageError(
    'found no cluster in KUBECONFIG, ~/.kube/config or a service account: give --kubeconfig FILE or --from FILE',
  );
}
