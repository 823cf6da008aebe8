import type { Command } from 'commander';
import { parseClusterName } from '#domain/identifiers';
import { ClustersDocument, RetireClusterDocument } from '../admin/clusters.generated.js';
import { CreateTokenDocument } from '#sdk/operations.generated';
import { note, oneLine, print, printJson } from '../output/print.js';
import { printTable } from '../output/table.js';
import { formatAge } from '../output/time.js';
import { textArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

export function register(program: Command): void {
  const cluster = program.command('cluster').description('Add, list and retire clusters.');
  const adding = cluster
    .command('add')
    .description("Make a token for a cluster's agent, and print the command that uses it.")
    .argument('<name>', 'lower-case letters, digits and hyphens')
    .option('--controller', "also let it deploy the cluster's CandorDeployments");
  addExamples(withServerOptions(adding).action(add), [['Connect a cluster', 'candor cluster add prod']]);
  withServerOptions(
    cluster.command('list').description('List clusters, and how fresh their evidence is.'),
  ).action(list);
  const retiring = cluster
    .command('retire')
    .description('Take a cluster and its deployments off the lists, and free its name. Their history stays.')
    .argument('<name>', 'the cluster')
    .option('--why <text>', 'the reason, for the audit trail', textArgument);
  withServerOptions(retiring).action(retire);
}

async function add(name: string, options: ServerOptions & { controller?: boolean }): Promise<void> {
  parseClusterName(name, 'NAME');
  const client = connect(options);
  const { createToken: created } = await client.request(CreateTokenDocument, {
    input: {
      name: `agent-${name}`,
      roles: options.controller ? ['AGENT', 'CONTROLLER'] : ['AGENT'],
      scopes: [name],
    },
  });
  const command = `CANDOR_URL=${shellWord(client.url)} CANDOR_TOKEN=${shellWord(created.token)} candor agent --cluster ${name}${options.controller ? ' --apply --controller' : ''}`;
  if (options.json) return printJson({ ...created, cluster: name, command });
  print(`Made a token for the agent of ${name}. It cannot be shown again.`);
  print(`Run this where the cluster's kubeconfig is. The cluster is listed once its agent reports.\n`);
  print(`  ${oneLine(command)}`);
}

const shellWord = (text: string): string =>
  /^[\w.:/@%+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

async function list(options: ServerOptions): Promise<void> {
  const { clusters } = await connect(options).request(ClustersDocument, {});
  if (options.json) return printJson(clusters);
  if (clusters.length === 0)
    return note('No agent has reported yet. Connect one with "candor cluster add NAME".');
  printTable(
    ['CLUSTER', 'EVIDENCE', 'CONFIRMED', 'AGENT', 'KUBERNETES', 'NOTES'],
    clusters.map((cluster) => [
      cluster.name,
      { text: cluster.freshness, colour: cluster.freshness === 'FRESH' ? 'green' : 'magenta' },
      cluster.confirmedAt ? `${formatAge(cluster.confirmedAt, Date.now())} ago` : 'never',
      cluster.agentVersion,
      cluster.kubernetesVersion,
      [
        cluster.reason,
        cluster.recording && 'a recording',
        cluster.unreadableKinds.length > 0 && `may not read ${cluster.unreadableKinds.join(', ')}`,
      ]
        .filter(Boolean)
        .join('; '),
    ]),
  );
}

async function retire(name: string, options: ServerOptions & { why?: string }): Promise<void> {
  const { retireCluster: receipt } = await connect(options).request(RetireClusterDocument, {
    name,
    why: options.why,
  });
  if (options.json) printJson(receipt);
  else
    print(
      oneLine(`Retired ${receipt.name}. Revoke its agent's token too, or the agent can register it again.`),
    );
}
