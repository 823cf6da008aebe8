import type { Command } from 'commander';
import { toStatusJson } from '#domain/freshness/present';
import type { Instant } from '#domain/time';
import { explainObjects } from '#kubernetes/explain';
import { inMib, INPUT_LIMIT_BYTES, YAML_ALIAS_LIMIT, YAML_LIMIT_BYTES } from '#kubernetes/input/limits';
import { readObjects } from '#kubernetes/input/read-objects';
import type { DeploymentStatus } from '#sdk/types';
import { readInput } from '../input/read-input.js';
import { note, oneLine, print, printJson } from '../output/print.js';
import { timeArgument } from '../shell/arguments.js';
import { addExamples } from '../shell/help.js';
import { statusAdvice, statusDetail, statusTable, verdict, worstFirst } from '../status/status-view.js';

interface ExplainOptions {
  at?: Instant;
  json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description(
      'Judge the output of kubectl get -o json or -o yaml by the rules that the server uses, with no server. ' +
        `It reads up to ${inMib(INPUT_LIMIT_BYTES)} of JSON, or ${inMib(YAML_LIMIT_BYTES)} of YAML ` +
        `with up to ${YAML_ALIAS_LIMIT} aliases, gzipped or not.`,
    )
    .argument('<file>', 'the saved output, or - for standard input')
    .option(
      '--at <time>',
      "when it was taken (default: the file's modification time, or now for a pipe)",
      timeArgument,
    )
    .option('--json', 'print an array of DeploymentStatus')
    .action(explain);
  addExamples(command, [
    [
      'Why is this namespace unwell?',
      'kubectl -n shop get all,endpointslices,events -o json | candor explain -',
    ],
    ['A dump from an incident', 'candor explain dump.yaml.gz --at 2026-03-01T14:02:00Z'],
  ]);
}

async function explain(file: string, options: ExplainOptions): Promise<void> {
  const { content: objects, modifiedAt } = await readInput(file, readObjects);
  const at = options.at ?? modifiedAt ?? Date.now();
  const statuses = explainObjects(objects, at).map((status) => toStatusJson(status, at) as DeploymentStatus);

  const origin =
    options.at !== undefined ? '--at' : modifiedAt === null ? 'now' : "the file's modification time";
  const count = `${objects.length} ${objects.length === 1 ? 'object' : 'objects'}`;
  const heading = `Judged ${count} as of ${new Date(at).toISOString()} (${origin}).`;
  if (options.json) {
    note(heading);
    printJson(statuses);
  } else {
    print([heading, '', ...report(statuses)].join('\n'));
  }
}

function report(statuses: DeploymentStatus[]): string[] {
  const [first, second] = statuses;
  if (!first)
    return ['There is no workload among them. Check the namespace, and the kinds given to kubectl get.'];
  if (!second) return statusDetail(first, null);
  const sorted = worstFirst(statuses);
  const advice = sorted
    .filter(({ reason, unknowns }) => reason !== null || unknowns.length > 0)
    .flatMap((status) => ['', `${oneLine(status.id)}  ${verdict(status)}`, ...statusAdvice(status)]);
  return [...statusTable(sorted, null), ...advice];
}
