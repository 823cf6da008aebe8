import type { Lookup } from '#config/agent-variables';
import { booleanSetting, durationSetting, integerSetting, listSetting, textSetting } from '#config/readers';
import { SETTINGS } from '#config/schema';
import { badInput, usageError } from '#domain/errors';
import { isSlug, parseClusterName } from '#domain/identifiers';
import { HOUR_MS } from '#domain/time';
import { locateCluster } from '#kubernetes/client/locate';
import type { AgentSettings } from './run-agent.js';

const SHORTEST_POLL_MS = 100;

export function readAgentSettings(lookup: Lookup): AgentSettings {
  const cluster = textSetting(...lookup('cluster'));
  if (!cluster) throw usageError('name the cluster with --cluster or CANDOR_CLUSTER');
  const port = integerSetting(...lookup('health-port'), -1, { max: 65_535 });
  const settings: AgentSettings = {
    cluster: parseClusterName(cluster, lookup('cluster')[1]),
    namespaces: readNamespaces(lookup),
    extraKinds: listSetting(...lookup('kind')),
    pollMs: durationSetting(...lookup('poll'), 0, { min: SHORTEST_POLL_MS, max: HOUR_MS }) || undefined,
    clusterUid: textSetting(...lookup('cluster-uid')),
    hashKey: SETTINGS.agent.hashKey.read(process.env),
    apply: booleanSetting(...lookup('apply')),
    diagnostics: booleanSetting(...lookup('diagnostics'), true),
    health: port < 0 ? undefined : { host: textSetting(...lookup('health-host')) ?? '127.0.0.1', port },
    input: readInput(lookup),
  };
  if (settings.apply && settings.input.from === 'file')
    throw usageError('--apply needs a cluster, not --from');
  return settings;
}

function readNamespaces(lookup: Lookup): string[] | null {
  const [env, source] = lookup('namespace');
  const names = [...new Set(listSetting(env, source))];
  // A list of only commas must not widen to all namespaces.
  const bad = names.length === 0 ? textSetting(env, source) : names.find((name) => !isSlug(name));
  if (bad !== undefined) throw badInput(source, `${JSON.stringify(bad)} is not the name of a namespace`);
  return names.length > 0 ? names : null;
}

function readInput(lookup: Lookup): AgentSettings['input'] {
  const [file, kubeconfig, context] = (['from', 'kubeconfig', 'context'] as const).map((name) =>
    textSetting(...lookup(name)),
  );
  if (file && (kubeconfig ?? context)) throw usageError('give either --from or a kubeconfig, not both');
  if (file) return { from: 'file', file };
  const location = locateCluster({ kubeconfig, context }, process.env);
  if (location) return location;
  throw usageError(
    'found no cluster in KUBECONFIG, ~/.kube/config or a service account: give --kubeconfig FILE or --from FILE',
  );
}
