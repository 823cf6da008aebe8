import { randomBytes } from 'node:crypto';
import { describe } from '@jest/globals';
import pg from 'pg';
import { eventually } from './eventually.js';

export interface TestDatabase {
  url: string;
  drop(): Promise<void>;
}

/** Given by the developer, or by `postgres-setup.js` when it could start a server. */
const serverUrl = process.env.CANDOR_TEST_DATABASE_URL;

export const hasPostgres = Boolean(serverUrl);
export const describeWithPostgres = hasPostgres ? describe : describe.skip;

export async function queryOnce(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  // A connection that breaks also rejects the query.
  client.on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

const OBJECT_IN_USE = '55006';

/** PostgreSQL gives other sessions only 5 s to leave a database that is copied or dropped. */
async function onceUnused(url: string, text: string): Promise<void> {
  await queryOnce(url, text).catch((error) => {
    if (error.code !== OBJECT_IN_USE) throw error;
    return eventually(() => queryOnce(url, text));
  });
}

/** Empty, or a copy of one that is not in use. */
export async function createTestDatabase(original?: TestDatabase): Promise<TestDatabase> {
  if (!serverUrl) throw new Error('No PostgreSQL is running: put this test inside describeWithPostgres');
  const name = `candor_test_${randomBytes(6).toString('hex')}`;
  const template = original ? `TEMPLATE ${new URL(original.url).pathname.slice(1)}` : '';
  await onceUnused(serverUrl, `CREATE DATABASE ${name} ${template}`);
  const url = new URL(serverUrl);
  url.pathname = `/${name}`;
  return {
    url: url.href,
    drop: () => onceUnused(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}
