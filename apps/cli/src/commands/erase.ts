import type { Command } from 'commander';
import { HOUR_MS } from '#domain/time';
import { EraseScopeDocument, PreviewErasureDocument } from '../admin/erasure.generated.js';
import { note, print, printJson } from '../output/print.js';
import { printTable } from '../output/table.js';
import { textArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

const KINDS = ['clusters', 'deployments', 'tokens', 'webhooks', 'badges', 'mutes', 'environments'] as const;

export function register(program: Command): void {
  const command = program
    .command('erase')
    .description(
      'List all that Candor holds of a scope, and with --yes remove it for good. It needs an admin token.',
    )
    .argument('<scope>', 'such as prod/shop, */acme-* or the id of a deployment', textArgument)
    .option('--yes', 'erase it. Only a backup can bring it back');
  addExamples(withServerOptions(command).action(erase), [
    ['See what would go', "candor erase '*/acme-*'"],
    ['After a tenant has left', "candor erase '*/acme-*' --yes"],
  ]);
}

async function erase(scope: string, options: ServerOptions & { yes?: boolean }): Promise<void> {
  const document = options.yes ? EraseScopeDocument : PreviewErasureDocument;
  // It may have to rebuild the read models.
  const { erasure } = await connect(options).request(document, { scope }, { timeoutMs: HOUR_MS });
  if (options.json) return printJson(erasure);
  const observed = new Set(erasure.observed);
  const rows = KINDS.flatMap((kind, index) =>
    erasure[kind].map((name) => [
      kind.slice(0, -1),
      name,
      index < 2 && observed.has(name) ? 'still observed' : '',
    ]),
  );
  if (rows.length === 0) return print(`Candor holds nothing in ${erasure.scope}.`);
  printTable(['KIND', 'NAME', 'NOTE'], rows);
  if (options.yes)
    print(`\nErased ${erasure.scope}, with its events, history, manifests, diagnostics and deliveries.`);
  else if (observed.size > 0)
    note(
      '\nNothing can be erased while some of it is observed. Delete the workloads, and retire what Candor applied.',
    );
  else note('\nNothing was changed. Add --yes to erase these, with their events and history.');
}
