import { Socket } from 'node:net';
import type pg from 'pg';
import type { DataSource } from 'typeorm';
import { VERSION } from '#config/version';
import { badInput, CandorError } from '#domain/errors';
import type { Database } from '../database.js';
import { openDataSource, type Orm } from './data-source.js';
import { discoverMappings, type Mappings } from './discover.js';
import { hasPendingMigrations, migrate } from './migrate.js';
import { isNamedOutage, isOutage } from './outage.js';
import { PooledDatabase } from './pooled-database.js';
import { isBehindPooler } from './pooler.js';
import { SharedHints } from './shared-hints.js';
import { Shares, type ShareLimits } from './shares.js';

const SETTING = 'CANDOR_DATABASE_URL';
const POOL_SIZE = 10;
const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 20_000;
const OLDEST_MAJOR_VERSION = 14;
const UNTRUSTED_CERTIFICATE = /SELF_SIGNED_CERT|^UNABLE_TO_(VERIFY|GET_ISSUER)/;
const SHARE_LIMITS: ShareLimits = {
  each: { read: 4, scan: 2, write: 4 },
  scans: 3,
  all: POOL_SIZE - 2,
  waitMs: QUERY_TIMEOUT_MS,
};

/** Host, port and database, for messages. The URL itself may hold a password, so it is never shown. */
function describeTarget(url: string): string {
  const parsed = URL.parse(url.replace('@/', '@localhost/'));
  if (!parsed || !/^postgres(ql)?:\/\//.test(url)) {
    throw badInput(
      SETTING,
      'must look like postgres://user:password@host:5432/database, with any special character in the password percent-encoded',
    );
  }
  return `${parsed.searchParams.get('host') ?? parsed.host}${parsed.pathname}`;
}

/** The driver gives no code to a silence, nor to an answer that it refuses, such as one without TLS. */
function explainFailure(error: unknown, target: string, answered: boolean): CandorError {
  const failure = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  const cause = failure.message || failure.code;
  if (UNTRUSTED_CERTIFICATE.test(failure.code ?? '')) {
    return badInput(
      SETTING,
      `the certificate of PostgreSQL at ${target} is not trusted (${cause}). Add ?sslrootcert=FILE with its CA, or set CANDOR_DATABASE_CA_FILE, or the chart's database.caConfigMap`,
    );
  }
  if (failure.path) return badInput(SETTING, `cannot read ${failure.path}: ${failure.code}`);
  if (error instanceof CandorError || (failure.code ? isOutage(failure) : !answered)) {
    const verb = isNamedOutage(failure) ? 'use' : 'reach';
    return new CandorError('UNAVAILABLE', `${SETTING}: cannot ${verb} PostgreSQL at ${target}: ${cause}`);
  }
  return badInput(SETTING, `cannot use PostgreSQL at ${target}: ${cause}`);
}

async function checkServer(orm: DataSource): Promise<void> {
  const [server] = await orm.query<{ major: number; encoding: string }[]>(
    `SELECT current_setting('server_version_num')::int / 10000 AS major,
            current_setting('server_encoding') AS encoding`,
  );
  if (!server || server.major < OLDEST_MAJOR_VERSION) {
    throw new Error(`it is version ${server?.major}, and Candor needs ${OLDEST_MAJOR_VERSION} or later`);
  }
  if (!['UTF8', 'SQL_ASCII'].includes(server.encoding)) {
    throw new Error(`its encoding is ${server.encoding}; create the database with ENCODING 'UTF8'`);
  }
}

/**
 * Before a table's first ANALYZE, PostgreSQL would spend 200 ms compiling a query that takes one.
 * And a parallel scan would give one token every core.
 */
async function tunePlanner(client: pg.ClientBase): Promise<void> {
  if (!(await isBehindPooler(client)))
    await client.query('SET jit = off; SET max_parallel_workers_per_gather = 0');
}

/** On a connection of its own, because a migration may outlast the time that a query is given. */
async function migrateWithoutTimeout(config: pg.PoolConfig, mappings: Mappings): Promise<void> {
  const orm = await openDataSource({ ...config, max: 1, query_timeout: undefined }, mappings);
  try {
    await migrate(orm, { shared: true });
  } finally {
    await orm.destroy();
  }
}

export const withCaFile = (url: string, file: string | undefined): string =>
  file ? `${url}${url.includes('?') ? '&' : '?'}sslrootcert=${encodeURIComponent(file)}` : url;

export async function openPostgres(url: string, queryTimeoutMs = QUERY_TIMEOUT_MS): Promise<Database> {
  const target = describeTarget(url);
  const mappings = await discoverMappings();
  let firstSocket: Socket | undefined;
  // Timeouts are kept by the client: PgBouncer refuses server settings at connection time.
  const config: pg.PoolConfig = {
    connectionString: url,
    application_name: `candor ${VERSION}`,
    max: POOL_SIZE,
    connectionTimeoutMillis: Math.min(CONNECT_TIMEOUT_MS, queryTimeoutMs),
    query_timeout: queryTimeoutMs,
    onConnect: (client): unknown => tunePlanner(client),
    stream: () => {
      const socket = new Socket();
      firstSocket ??= socket;
      return socket;
    },
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
  };
  let orm: Orm | undefined;
  try {
    orm = await openDataSource(config, mappings);
    await checkServer(orm);
    if (await hasPendingMigrations(orm)) await migrateWithoutTimeout(config, mappings);
    return new PooledDatabase(orm, new SharedHints(orm.pool, config), new Shares(SHARE_LIMITS));
  } catch (error) {
    await orm?.destroy();
    throw explainFailure(error, target, Boolean(firstSocket?.bytesRead));
  }
}
