import type { Command } from 'commander';
import { AGENT_VARIABLES, type AgentOption, type Lookup } from '#config/agent-variables';
import { outliveClosedOutput } from '../output/print.js';
import { repeatedArgument, textArgument } from '../shell/arguments.js';
import type { ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

export function register(program: Command): void {
  const command = program.command('agent').description('Observe a cluster and report to the server');
  const option = (
    name: AgentOption,
    value: string,
    help: string,
    parse: typeof repeatedArgument | null = null,
  ) => {
    const description = `${help} [${AGENT_VARIABLES[name]}]`;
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
  command.option('--apply', `also apply the manifests of intents [${AGENT_VARIABLES.apply}]`);
  command.option(
    '--no-diagnostics',
    `never read logs and events on request [${AGENT_VARIABLES.diagnostics}=false]`,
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
  outliveClosedOutput();
  await (await import('#agent/start-agent')).startAgent(lookupIn(command), command.opts<ServerOptions>());
}

function lookupIn(command: Command): Lookup {
  return (name) => {
    const key = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    if (command.getOptionValueSource(key) !== 'cli') return [process.env, AGENT_VARIABLES[name]];
    return [{ [`--${name}`]: String(command.getOptionValue(key)) }, `--${name}`];
  };
}
