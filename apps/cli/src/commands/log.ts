import type { Command } from 'commander';
import { textArgument } from '../shell/arguments.js';
import { addExamples } from '../shell/help.js';
import { exportAction, importAction, verifyAction } from '../store/log-actions.js';
import { STORE_HELP } from '../store/with-store.js';

export function register(program: Command): void {
  const log = program.command('log').description(`Export, import and verify the event log. ${STORE_HELP}`);

  log
    .command('export')
    .summary('Write the log and the status history as JSON Lines')
    .description(`Write the log and the status history as JSON Lines. ${STORE_HELP}`)
    .argument('<file>', 'gzipped if it ends in .gz; - for standard output', textArgument)
    .option('--with-operational', 'also tokens, manifests, diagnostics and webhooks, which hold secrets')
    .option('--json', 'print the summary as JSON')
    .action(exportAction);

  log
    .command('import')
    .summary('Fill an empty store from an export')
    .description(`Check an export, fill an empty store from it, and build the read models. ${STORE_HELP}`)
    .argument('<file>', 'an export, gzipped or not; - for standard input', textArgument)
    .option('--json', 'print the summary as JSON')
    .action(importAction);

  log
    .command('verify')
    .summary('Look for gaps, damaged events and wrong read models')
    .description(
      `Look for gaps, damaged events, and read models that differ from a fresh fold. It exits with 1 if it finds any. ${STORE_HELP}`,
    )
    .argument('[file]', 'check this export instead of the store', textArgument)
    .option('--json', 'print the problems as JSON')
    .action(verifyAction);

  addExamples(log, [
    ['Export everything from the embedded database', 'candor log export candor.jsonl.gz --with-operational'],
    [
      'Move it to PostgreSQL',
      'CANDOR_DATABASE_URL=postgres://candor@db/candor candor log import candor.jsonl.gz',
    ],
  ]);
}
