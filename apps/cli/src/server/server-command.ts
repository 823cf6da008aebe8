import type { Command } from 'commander';
import { outliveClosedOutput } from '../output/print.js';
import { addExamples, type Example } from '../shell/help.js';
import { loadParts, type ServerPart } from './load-parts.js';

const SETTINGS = `
Settings (docs/settings.md has them all):
  CANDOR_HOST          the address to listen on (default: 127.0.0.1)
  CANDOR_PORT          the port, or 0 for any free one (default: 4780)
  CANDOR_DATABASE_URL  PostgreSQL, as postgres://user:password@host/database
  CANDOR_DATA_DIR      the embedded database's folder (default: ~/.local/share/candor)
  CANDOR_ADMIN_TOKEN   an admin token of your own, in place of one made at the first start
  CANDOR_STALE_AFTER   how long a silence lasts before statuses read UNKNOWN (default: 30s)`;

export function runsServer(command: Command, parts: ServerPart[], examples: Example[]): void {
  addExamples(command, examples)
    .addHelpText('after', SETTINGS)
    .action(async () => {
      outliveClosedOutput();
      await (await import('#host/serve')).serveUntilStopped(await loadParts(parts));
    });
}
