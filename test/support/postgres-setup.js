import { spawnSync } from 'node:child_process';
import { findProgram, startLocalPostgres } from './postgres-local.js';

const DOCKER_TIMEOUT_MS = 5000;

function dockerAnswers() {
  const options = { timeout: DOCKER_TIMEOUT_MS, encoding: 'utf8' };
  const { status, stdout } = spawnSync('docker', ['version', '--format', '{{.Server.Version}}'], options);
  return status === 0 && /^\d/.test(stdout);
}

async function startContainer() {
  const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
  const container = await new PostgreSqlContainer('postgres:15-alpine')
    .withCommand(['postgres', '-c', 'max_connections=300'])
    .start();
  return { url: container.getConnectionUri(), stop: () => container.stop() };
}

async function startServer() {
  if (process.env.CANDOR_TEST_DOCKER === '1') {
    try {
      return await startContainer();
    } catch (error) {
      console.warn(`\nDocker answers, but PostgreSQL did not start in it: ${error.message}`);
    }
  }
  return findProgram('initdb') ? startLocalPostgres() : null;
}

/** Jest's global setup: one PostgreSQL for the whole run, in which each test makes its own database. */
export default async function setUpPostgres() {
  process.env.CANDOR_TEST_DOCKER ??= dockerAnswers() ? '1' : '0';
  if (process.env.CANDOR_TEST_DOCKER !== '1') {
    console.warn('\nDocker does not answer, so the tests against a real EventStoreDB are skipped.');
  }
  if (process.env.CANDOR_TEST_DATABASE_URL) return;
  const server = await startServer();
  if (server) {
    process.env.CANDOR_TEST_DATABASE_URL = server.url;
    globalThis.candorTestPostgres = server;
    return;
  }
  const missing = 'Found no PostgreSQL: no CANDOR_TEST_DATABASE_URL, no Docker, and no initdb.';
  if (process.env.CANDOR_TEST_REQUIRE_POSTGRES === '1') throw new Error(missing);
  console.warn(`\n${missing} The tests that need a real server are skipped.`);
}
