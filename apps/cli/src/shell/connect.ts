import type { Command } from 'commander';
import { DEFAULT_URL, type GivenAddress, serverAddress } from '#config/server-address';
import { CandorClient } from '#sdk/client';
import { leanFetch } from '#sdk/lean-fetch';

export interface ServerOptions extends GivenAddress {
  json?: boolean;
}

/** Adds `--url`, `--token` and `--json`. Call it after the command's own options, so that help lists those first. */
export function withServerOptions(command: Command): Command {
  return command
    .option('--json', 'print JSON, with the GraphQL field names')
    .option('--url <url>', `the server (default: CANDOR_URL, or ${DEFAULT_URL})`)
    .option('--token <token>', 'your token (default: CANDOR_TOKEN, which other users cannot see)');
}

export function connect(options: ServerOptions): CandorClient {
  return new CandorClient({ ...serverAddress(options), fetch: leanFetch });
}
