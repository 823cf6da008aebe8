import { Option, type Command } from 'commander';
import { printable } from '#domain/text/printable';
import type { Backup, BackupInput } from '#sdk/types';
import { targetOf, withTarget, type EnvOption } from '../drivers/target.js';
import type { Layout } from '../history/layouts.js';
import { fromNewest, show } from '../history/show.js';
import { checkDeployment } from '../on-call/subject.js';
import { note, oneLine, print, printJson } from '../output/print.js';
import { formatTime } from '../output/time.js';
import { withAuthorOptions, withKeyOption } from '../release/action.js';
import { announce, withWaitOptions, type ReceiptOptions } from '../release/receipt.js';
import { awaitEnd, describeEnd, requireTaskId } from '../release/task.js';
import { secondsArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { suggestingIds } from '../status/near-matches.js';

interface BackupOptions extends ServerOptions, ReceiptOptions, EnvOption, Omit<BackupInput, 'deploymentId'> {
  keep?: number;
  list?: boolean;
}

const BACKUPS: Layout<Backup> = {
  table: {
    ID: ({ id }) => id,
    STATE: ({ state, restorable }) => (state === 'SUCCEEDED' && !restorable ? 'EXPIRED' : state),
    REQUESTED: ({ requestedAt }) => formatTime(requestedAt),
    REVISION: ({ revision }) => revision,
    'APP VERSION': ({ appVersion }) => appVersion,
    EXPIRES: ({ expiresAt, state }) => (state === 'SUCCEEDED' ? formatTime(expiresAt) : null),
    LOCATION: ({ location, detail }) => location ?? detail,
  },
  csv: {},
};

export function register(program: Command): void {
  const command = withTarget(program.command('backup'))
    .description(
      "Run the driver's backup Job, and record where the data is, of which revision, and until when.",
    )
    .option('--keep <duration>', "when it expires (default: the driver's keepBackups)", secondsArgument)
    .addOption(new Option('--list', 'only list its backups, oldest first').conflicts(['keep', 'wait']));
  addExamples(withServerOptions(withWaitOptions(withAuthorOptions(withKeyOption(command)))).action(backUp), [
    ['Before an upgrade', 'candor backup notes --env production --keep 7d --wait'],
    ['See what can be restored', 'candor backup prod/shop/notes --list'],
  ]);
}

async function backUp(given: string, options: BackupOptions): Promise<void> {
  const client = connect(options);
  const deploymentId = await targetOf(client, given, options.env);
  if (options.list) {
    await checkDeployment(client, deploymentId);
    return show(BACKUPS, fromNewest(client.backups(deploymentId)), options);
  }
  const { keep: keepSeconds, expectedRevision, idempotencyKey, onBehalfOf } = options;
  const input = { deploymentId, keepSeconds, expectedRevision, idempotencyKey, onBehalfOf };
  const receipt = await suggestingIds(client, deploymentId, client.backUp(input));
  const id = requireTaskId(receipt);
  const sentence = `Queued backup ${id} of ${deploymentId}.`;
  if (!options.wait) return announce(client, receipt, sentence, options);
  note(oneLine(sentence));
  const backup = await awaitEnd((request) => client.backup(deploymentId, id, request), options);
  if (options.json) return printJson({ ...receipt, backup });
  if (backup?.state !== 'SUCCEEDED') return note(printable(`Backup ${id} ${describeEnd(backup)}`));
  print(
    oneLine(
      `Backup ${id} of revision ${backup.revision} is at ${backup.location}. It expires at ${formatTime(backup.expiresAt)}.`,
    ),
  );
}
