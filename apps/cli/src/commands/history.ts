import { type Command, Option } from 'commander';
import { usageError } from '#domain/errors';
import type { Instant } from '#domain/time';
import type { CandorClient } from '#sdk/client';
import { collect } from '#sdk/paging';
import type { EventFilter } from '#sdk/types';
import { EVENTS, type Layout, REVISIONS, TRANSITIONS } from '../history/layouts.js';
import { csvLine } from '../output/csv.js';
import { note, printJsonArray, printPaced } from '../output/print.js';
import { printTable } from '../output/table.js';
import { integerArgument, repeatedArgument, textArgument, timeArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { checkId, didYouMean, unknownDeployment } from '../status/near-matches.js';

const TABLE_LIMIT_ROWS = 200;
const EVENT_FILTERS = ['stack', 'cluster', 'type', 'actor', 'correlationId', 'refused'] as const;

interface HistoryOptions extends ServerOptions, Pick<EventFilter, (typeof EVENT_FILTERS)[number]> {
  events?: boolean;
  revisions?: boolean;
  csv?: boolean;
  limit?: number;
  revision?: number;
  from?: Instant;
  to?: Instant;
}

type Fetch<Item> = (newestFirst: boolean) => AsyncIterable<Item>;

export function register(program: Command): void {
  const command = program
    .command('history')
    .description("Show a deployment's timeline or revisions, or query the audit trail. Oldest first, in UTC.")
    .argument('[id]', 'cluster/namespace/name; optional with --events', textArgument)
    .addOption(
      new Option('--revisions', 'list revisions, with the time spent in each stage').conflicts('events'),
    )
    .option('--events', 'list the events of the log (operators only)')
    .option('--revision <number>', 'only this revision', integerArgument(1))
    .option('--from <time>', 'only from then, such as 2026-03-01T14:00:00Z or 2h', timeArgument)
    .option('--to <time>', 'only until then', timeArgument)
    .option(
      '--limit <count>',
      `only the latest (default: ${TABLE_LIMIT_ROWS} in a table, else all)`,
      integerArgument(1),
    )
    .addOption(new Option('--csv', 'print CSV whose cells stay text in a spreadsheet').conflicts('json'));
  withServerOptions(command)
    .optionsGroup('With --events:')
    .option('--stack <name>', 'only this stack', textArgument)
    .option('--cluster <name>', 'only this cluster', textArgument)
    .option('--type <type>', 'only this type of event; may be repeated', repeatedArgument)
    .option('--actor <name>', 'only what this token or person did', textArgument)
    .option('--correlation-id <id>', 'only this correlation id', textArgument)
    .option('--refused', 'only evidence that was refused');
  addExamples(command.action(history), [
    ['What happened in the last two hours?', 'candor history prod/shop/web --from 2h'],
    ['Who changed what in prod?', 'candor history --events --cluster prod --from 1d --csv > audit.csv'],
    ['Late reports from workers', 'candor history prod/shop/web --events --refused'],
  ]);
}

async function history(id: string | undefined, options: HistoryOptions): Promise<void> {
  const { from = -Infinity, to = Infinity } = options;
  if (from > to) throw usageError('--from is later than --to');
  const client = connect(options);
  if (id !== undefined) await checkDeployment(client, id);
  if (options.events) return showEvents(client, id, options);
  if (id === undefined) throw usageError('name a deployment, or add --events to query the whole audit trail');
  const stray = EVENT_FILTERS.find((name) => options[name] !== undefined);
  if (stray) throw usageError(`--${stray.replace('Id', '-id')} needs --events`);

  const wanted = (time: string, revision: number): boolean =>
    Date.parse(time) >= from && Date.parse(time) <= to && revision === (options.revision ?? revision);
  if (options.revisions) {
    const all = await collect(
      where(client.revisions(id), ({ openedAt, number }) => wanted(openedAt, number)),
    );
    return show(REVISIONS, (newestFirst) => where(newestFirst ? all : all.toReversed()), options);
  }
  return show(
    TRANSITIONS,
    (newestFirst) =>
      where(client.statusHistory(id, { newestFirst }), ({ at, revision }) => wanted(at, revision)),
    options,
  );
}

async function showEvents(
  client: CandorClient,
  deploymentId: string | undefined,
  options: HistoryOptions,
): Promise<void> {
  const { stack, cluster, type, actor, correlationId, refused, revision } = options;
  await checkSubjects(client, { stack, cluster });
  const [from, to] = [options.from, options.to].map((at) =>
    at === undefined ? at : new Date(at).toISOString(),
  );
  const filter = { deploymentId, stack, cluster, type, actor, correlationId, refused, revision, from, to };
  return show(EVENTS, (newestFirst) => client.events(filter, { newestFirst }), options);
}

async function checkDeployment(client: CandorClient, id: string): Promise<void> {
  await checkId(client, id);
  const [known] = await collect(client.statusHistory(id, { limit: 1 }));
  if (!known) throw await unknownDeployment(client, id);
}

/** A typing mistake must not read as "it never happened". */
async function checkSubjects(client: CandorClient, { stack, cluster }: EventFilter): Promise<void> {
  const isUnheardOf = async (filter: EventFilter): Promise<boolean> =>
    (await collect(client.events(filter, { limit: 1 }))).length === 0;
  if (cluster && (await isUnheardOf({ cluster }))) throw usageError(`no event names the cluster ${cluster}.`);
  if (stack && (await isUnheardOf({ stack })))
    throw usageError(`no event names the stack ${stack}.${await didYouMean(client, 'stack', stack)}`);
}

async function show<Item>(
  layout: Layout<Item>,
  fetch: Fetch<Item>,
  { json, csv, limit }: HistoryOptions,
): Promise<void> {
  if (!json && !csv) return showTable(layout, fetch, limit);
  const items = limit === undefined ? fetch(false) : where(await latest(fetch, limit));
  if (json) return printJsonArray(items);
  // Held back until the first page has come, so that a refusal leaves no file that looks like an empty result.
  let heading = csvLine(Object.keys(layout.csv));
  for await (const item of items) {
    await printPaced(heading + csvLine(Object.values(layout.csv).map((cell) => cell(item))));
    heading = '';
  }
  await printPaced(heading);
}

async function showTable<Item>(
  { table }: Layout<Item>,
  fetch: Fetch<Item>,
  limit = TABLE_LIMIT_ROWS,
): Promise<void> {
  const items = await latest(fetch, limit + 1);
  if (items.length === 0) return note('Nothing matches.');
  printTable(
    Object.keys(table),
    items.slice(-limit).map((item) => Object.values(table).map((cell) => cell(item))),
  );
  if (items.length > limit) note(`These are the latest ${limit}. Raise --limit to see earlier ones.`);
}

async function latest<Item>(fetch: Fetch<Item>, limit: number): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of fetch(true)) if (items.push(item) >= limit) break;
  return items.reverse();
}

async function* where<Item>(
  items: AsyncIterable<Item> | Item[],
  keep: (item: Item) => boolean = () => true,
): AsyncGenerator<Item> {
  for await (const item of items) if (keep(item)) yield item;
}
