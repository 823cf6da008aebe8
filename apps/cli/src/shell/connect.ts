import type { Command } from 'commander';
import { CandorClient } from '#sdk/client';
import { usageError } from './failure.js';
import { leanFetch } from './lean-fetch.js';

const DEFAULT_URL = 'http://127.0.0.1:4780';

export interface ServerOptions {
  url?: string;
  token?: string;
  json?: boolean;
}

/** Adds `--url`, `--token` and `--json`. Call it after the command's own options, so that help lists those first. */
export function withServerOptions(command: Command): Command {
  return command
    .option('--json', 'print JSON, with the GraphQL field names')
    .option('--url <url>', `the server (default: CANDOR_URL, or ${DEFAULT_URL})`)
    .option('--token <token>', 'your token (default: CANDOR_TOKEN, which other users cannot see)');
}

/** The checked address and token, from the options or else the environment. */
export function serverAddress(options: ServerOptions): { url: string; token: string | undefined } {
  const url = (options.url ?? (process.env.CANDOR_URL || DEFAULT_URL)).trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    const source = options.url === undefined ? 'CANDOR_URL' : '--url';
    throw usageError(`${source} must be an http:// or https:// address, such as ${DEFAULT_URL}`);
  }
  const token = (options.token ?? process.env.CANDOR_TOKEN)?.trim();
  if (token && !/^[\x20-\x7e]+$/.test(token)) {
    const source = options.token === undefined ? 'CANDOR_TOKEN' : '--token';
    throw usageError(`${source} holds a line break or another character that no token has`);
  }
  return { url, token };
}

export function connect(options: ServerOptions): CandorClient {
  return new CandorClient({ ...serverAddress(options), fetch: leanFetch });
}
