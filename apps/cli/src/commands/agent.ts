import type { Command } from 'commander';
import type { AgentSettings } from '#agent/run-agent';
import { badInput } from '#domain/errors';
import { isSlug, parseClusterName } from '#domain/identifiers';
import { HOUR_MS } from '#domain/time';
import {
  booleanSetting,
  durationSetting,
  integerSetting,
  listSetting,
  textSetting,
} from '#host/settings-readers';
import { outliveClosedOutput } from '../output/print.js';
import { repeatedArgument, textArgument } from '../shell/arguments.js';
import { connect, serverAddress, type ServerOptions } from '../shell/connect.js';
import { usageError } from '../shell/failure.js';
import { addExamples } from '../shell/help.js';
import { shutdownSignal } from '../shell/shutdown.js';

const SHORTEST_POLL_MS = 100;

/** Each option can also be set by its variable. An option wins. */
const VARIABLES = {
  cluster: 'CANDOR_CLUSTER',
  kubeconfig: 'CANDOR_KUBECONFIG',
  context: 'CANDOR_CONTEXT',
  from: 'CANDOR_FROM',
  namespace: 'CANDOR_NAMESPACES',
  kind: 'CANDOR_EXTRA_KINDS',
  poll: 'CANDOR_POLL',
  apply: 'CANDOR_APPLY',
  diagnostics: 'CANDOR_DIAGNOSTICS',
  'cluster-uid': 'CANDOR_CLUSTER_UID',
  'ca-file': 'CANDOR_CA_FILE',
  'health-port': 'CANDOR_HEALTH_PORT',
  'health-host': 'CANDOR_HEALTH_HOST',
} as const;

type Name = keyof typeof VARIABLES;
/** The first two arguments of a settings reader, so that its error names the option or variable at fault. */
type Lookup = (name: Name) => [env: NodeJS.ProcessEnv, name: string];

export function register(program: Command): void {
  const command = program.command('agent').description('Observe a cluster and report to the server');
  const option = (name: Name, value: string, help: string, parse: typeof repeatedArgument | null = null) => {
    const description = `${help} [${VARIABLES[name]}]`;
    if (parse) command.option(`--${name} <${value}>`, description, parse);
    else command.option(`--${name} <${value}>`, description, textArgument);
  };
  option('cluster', 'name', "the cluster's name in Candor");
  option('kubeconfig', 'file', "default: as kubectl, or the pod's service account");
  option('context', 'name', 'default: the current context');
  option('from', 'file', 'report a kubectl dump or a watch recording instead of a cluster');
  option('namespace', 'names', 'only these namespaces; repeat it or use commas', repeatedArgument);
  option('kind', 'plural.group', 'also watch these kinds', repeatedArgument);
  option('poll', 'interval', 'list at this interval, where watches do not get through');
  command.option('--apply', `also apply the manifests of intents [${VARIABLES.apply}]`);
  command.option(
    '--no-diagnostics',
    `never read logs and events on request [${VARIABLES.diagnostics}=false]`,
  );
  option('cluster-uid', 'text', "the cluster's identity; default: from its root CA");
  option('ca-file', 'file', 'also trust this CA, for the server or a proxy');
  option('health-port', 'port', 'serve /healthz and /readyz');
  option('health-host', 'address', 'default: 127.0.0.1');
  command.option('--url <url>', 'the server [CANDOR_URL]');
  command.option('--token <token>', 'an agent token, from "candor cluster add" [CANDOR_TOKEN]');
  addExamples(command, [
    ['Observe the current context, read-only', 'candor agent --cluster prod'],
    ['Observe two namespaces', 'candor agent --cluster prod --namespace shop,billing'],
    ['Report a saved dump', 'candor agent --cluster incident --from dump.json'],
  ]).action(() => run(command));
}

async function run(command: Command): Promise<void> {
  const lookup = lookupIn(command);
  const settings = await readSettings(lookup);
  const options = command.opts<ServerOptions>();
  if (!serverAddress(options).token) {
    throw usageError('the agent needs a token: set CANDOR_TOKEN to the one that "candor cluster add" prints');
  }
  const signal = shutdownSignal();
  outliveClosedOutput();
  const caFile = textSetting(...lookup('ca-file'));
  if (caFile) (await import('#agent/trust')).trustCertificates(caFile);
  const [{ runAgent }, { createLogger }, { VERSION }] = await Promise.all([
    import('#agent/run-agent'),
    import('#host/logger'),
    import('#host/version'),
  ]);
  const { env } = process;
  await runAgent(settings, {
    version: VERSION,
    client: connect(options),
    env,
    logger: createLogger(env),
    signal,
  });
}

function lookupIn(command: Command): Lookup {
  return (name) => {
    const key = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    if (command.getOptionValueSource(key) !== 'cli') return [process.env, VARIABLES[name]];
    return [{ [`--${name}`]: String(command.getOptionValue(key)) }, `--${name}`];
  };
}

async function readSettings(lookup: Lookup): Promise<AgentSettings> {
  const cluster = textSetting(...lookup('cluster'));
  if (!cluster) throw usageError('name the cluster with --cluster or CANDOR_CLUSTER');
  const { readHashKey } = await import('#agent/hash-key');
  const port = integerSetting(...lookup('health-port'), -1, { max: 65_535 });
  const settings: AgentSettings = {
    cluster: parseClusterName(cluster, lookup('cluster')[1]),
    namespaces: readNamespaces(lookup),
    extraKinds: listSetting(...lookup('kind')),
    pollMs: durationSetting(...lookup('poll'), 0, { min: SHORTEST_POLL_MS, max: HOUR_MS }) || undefined,
    clusterUid: textSetting(...lookup('cluster-uid')),
    hashKey: readHashKey(process.env),
    apply: booleanSetting(...lookup('apply')),
    diagnostics: booleanSetting(...lookup('diagnostics'), true),
    health: port < 0 ? undefined : { host: textSetting(...lookup('health-host')) ?? '127.0.0.1', port },
    input: await readInput(lookup),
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

async function readInput(lookup: Lookup): Promise<AgentSettings['input']> {
  const [file, kubeconfig, context] = (['from', 'kubeconfig', 'context'] as const).map((name) =>
    textSetting(...lookup(name)),
  );
  if (file && (kubeconfig ?? context)) throw usageError('give either --from or a kubeconfig, not both');
  if (file) return { from: 'file', file };
  const { locateCluster } = await import('#kubernetes/client/locate');
  const location = locateCluster({ kubeconfig, context }, process.env);
  if (location) return location;
  throw usageError(
    'found no cluster in KUBECONFIG, ~/.kube/config or a service account: give --kubeconfig FILE or --from FILE',
  );
}
