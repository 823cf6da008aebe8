import { badInput, usageError } from '#domain/errors';
import { isSlug, parseClusterName } from '#domain/identifiers';
import { HOUR_MS } from '#domain/time';
import { durationSetting, type Env, integerSetting, listSetting, textSetting } from './readers.js';
import { custom, flag, list, MIN_SECRET_CHARACTERS, optional, text, withOption } from './setting.js';

const POLL_INTERVAL = { min: 100, max: HOUR_MS };

/** Each key is also the name that the command line gives its option. */
export const AGENT_SETTINGS = {
  cluster: withOption(
    '--cluster <name>',
    custom('CANDOR_CLUSTER', 'required', "The cluster's name in Candor", readCluster),
  ),
  kubeconfig: withOption(
    '--kubeconfig <file>',
    optional('CANDOR_KUBECONFIG', "as kubectl, or the pod's service account", 'How to reach the cluster'),
  ),
  context: withOption(
    '--context <name>',
    optional('CANDOR_CONTEXT', 'the current one at the start', 'A context of the kubeconfig'),
  ),
  from: withOption(
    '--from <file>',
    optional('CANDOR_FROM', '', 'Report a kubectl dump or a watch recording instead of a cluster'),
  ),
  namespace: withOption(
    '--namespace <name,…>',
    custom('CANDOR_NAMESPACES', 'all', 'Only these namespaces; repeat it or use commas', readNamespaces),
  ),
  kind: withOption(
    '--kind <plural.group,…>',
    list('CANDOR_EXTRA_KINDS', '', 'Also watch these kinds, such as `kafkas.kafka.strimzi.io`'),
  ),
  rules: withOption(
    '--rules <file>',
    optional(
      'CANDOR_RULES',
      '',
      'Judge and watch custom kinds by these [health rules](custom-kinds.md#rules)',
    ),
  ),
  catalogue: withOption(
    '--catalogue',
    flag(
      'CANDOR_CATALOGUE',
      false,
      "Watch the catalogue's kinds, and count workloads toward the object that owns them",
    ),
  ),
  probes: withOption(
    '--probes',
    flag('CANDOR_PROBES', false, 'Send a request to each route that has the annotation `candor/probe`'),
  ),
  configMaps: withOption(
    '--config-maps',
    flag(
      'CANDOR_CONFIG_MAPS',
      false,
      'Report [edits to the ConfigMaps](changes.md#configmaps) that workloads use',
    ),
  ),
  poll: withOption(
    '--poll <interval>',
    custom(
      'CANDOR_POLL',
      '',
      "List at this interval and never watch. Keep it under half of the server's `CANDOR_STALE_AFTER`",
      (env, name) => durationSetting(env, name, 0, POLL_INTERVAL) || undefined,
    ),
  ),
  apply: withOption('--apply', flag('CANDOR_APPLY', false, 'Also apply the manifests of intents')),
  controller: withOption(
    '--controller',
    flag(
      'CANDOR_CONTROLLER',
      false,
      'Also deploy [CandorDeployments](candor-deployment.md). It needs `--apply`',
    ),
  ),
  diagnostics: withOption(
    '--no-diagnostics',
    flag('CANDOR_DIAGNOSTICS', true, 'Unless it is off, logs and Events are read on request'),
  ),
  clusterUid: withOption(
    '--cluster-uid <text>',
    optional('CANDOR_CLUSTER_UID', 'from its root CA', "The cluster's identity"),
  ),
  caFile: withOption(
    '--ca-file <file>',
    optional('CANDOR_CA_FILE', '', 'Also trust these PEM certificates, for the server or a proxy'),
  ),
  healthPort: withOption(
    '--health-port <port>',
    custom('CANDOR_HEALTH_PORT', '', 'Serve `/healthz` and `/readyz`', (env, name) =>
      textSetting(env, name) ? integerSetting(env, name, 0, { max: 65_535 }) : undefined,
    ),
  ),
  healthHost: withOption(
    '--health-host <address>',
    text('CANDOR_HEALTH_HOST', '127.0.0.1', 'Where to serve them'),
  ),
  // It has no option, since a command line is open to every user of the machine.
  hashKey: custom(
    'CANDOR_HASH_KEY',
    '',
    'At least 16 characters, which key [the hashes of template fields](agent.md#hashes)',
    readHashKey,
  ),
};

function readCluster(env: Env, name: string): string {
  const cluster = textSetting(env, name);
  if (!cluster) throw usageError('name the cluster with --cluster or CANDOR_CLUSTER');
  return parseClusterName(cluster, name);
}

/** Null for all namespaces. */
function readNamespaces(env: Env, source: string): string[] | null {
  const names = [...new Set(listSetting(env, source))];
  // A list of only commas must not widen to all namespaces.
  const bad = names.length === 0 ? textSetting(env, source) : names.find((name) => !isSlug(name));
  if (bad !== undefined) throw badInput(source, `${JSON.stringify(bad)} is not the name of a namespace`);
  return names.length > 0 ? names : null;
}

/** Whoever holds the hashes can try keys as fast as values. */
function readHashKey(env: Env, name: string): string | undefined {
  const key = textSetting(env, name);
  if (key === undefined || key.length >= MIN_SECRET_CHARACTERS) return key;
  throw badInput(name, `needs at least ${MIN_SECRET_CHARACTERS} characters: try "openssl rand -hex 32"`);
}
