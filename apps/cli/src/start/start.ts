import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { textSetting } from '#config/readers';
import { shutdownSignal } from '#config/shutdown';
import { VERSION } from '#config/version';
import { usageError } from '#domain/errors';
import { serve } from '#host/serve';
import { paint } from '../output/colour.js';
import { note, oneLine, outliveClosedOutput, print } from '../output/print.js';
import { loadParts } from '../server/load-parts.js';
import { DEMO_SETTINGS, DEMO_TOUR, playDemo } from './demo.js';
import { LocalServer } from './local-server.js';
import type { StartOptions } from './options.js';
import { findOwnCluster, observeOwnCluster } from './own-cluster.js';

export async function start(options: StartOptions): Promise<void> {
  if (options.demo && (options.kubeconfig ?? options.context)) {
    throw usageError('give either --demo or a kubeconfig, not both');
  }
  outliveClosedOutput();
  const signal = shutdownSignal();
  const cluster = options.demo ? null : await findOwnCluster(options);
  const scratch = cluster ? null : mkdtempSync(join(tmpdir(), 'candor-demo-'));
  // A token of this run alone, so that every start can print a link that signs in.
  const token = textSetting(process.env, 'CANDOR_ADMIN_TOKEN') ?? randomBytes(24).toString('base64url');
  const env = {
    CANDOR_LOG_LEVEL: 'warn',
    CANDOR_LOG_FORMAT: 'text',
    ...(scratch && DEMO_SETTINGS),
    ...process.env,
    // The log is for ever, so the demo's made-up events must never reach a store that the user has set.
    ...(scratch && {
      CANDOR_DATA_DIR: scratch,
      CANDOR_DATABASE_URL: undefined,
      CANDOR_EVENTSTORE_URL: undefined,
    }),
    CANDOR_ADMIN_TOKEN: token,
  };
  note(`Starting Candor ${VERSION}...`);
  try {
    const server = await serve(env, await loadParts(['api', 'projector']));
    try {
      const local = new LocalServer(server.url, token, env);
      const subject = cluster
        ? `Observing the context "${oneLine(cluster.context)}", read-only. Add --demo to play a recording instead.`
        : `${options.demo ? 'Playing' : 'Found no kubeconfig context, so playing'} a recording of a real cluster.`;
      greet(subject, server.url, token, cluster ? [] : DEMO_TOUR);
      await (cluster ? observeOwnCluster(local, cluster, signal) : playDemo(local, signal));
    } finally {
      await server.close();
    }
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}

function greet(subject: string, url: string, token: string, tour: string[]): void {
  print(`\n${subject}\n`);
  print(`  Console   ${paint('bold', `${url}/#token=${encodeURIComponent(token)}`)}`);
  print(`  Terminal  CANDOR_URL=${url} CANDOR_TOKEN=${token} ${ownCommand()} status\n`);
  if (tour.length > 0) print(`${tour.join('\n')}\n`);
  print('Press Ctrl-C to stop.');
}

/** A checkout has no `candor` on the path. */
function ownCommand(): string {
  const [, script = ''] = process.argv;
  if (basename(script) !== 'candor') return `node ${relative(process.cwd(), script)}`;
  return process.env.npm_command === 'exec' ? 'npx candor' : 'candor';
}
