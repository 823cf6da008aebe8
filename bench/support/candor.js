import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createClient } from 'graphql-ws';
import pg from 'pg';
import { Pool } from 'undici';
import { toCount } from '#events/counted-position';
import { PostgresLog } from '#events/postgres/postgres-log';
import { note, nowMs } from './report.js';

pg.types.setTypeParser(pg.types.builtins.INT8, Number);

const BIN = fileURLToPath(new URL('../../bin/candor.js', import.meta.url));
const TOKEN = randomBytes(16).toString('hex');
const OWN_SETTINGS = Object.entries(process.env).filter(([name]) => !name.startsWith('CANDOR_'));
const GIVE_UP_MS = 600_000;

export async function until(check, everyMs = 20) {
  for (const giveUpAt = nowMs() + GIVE_UP_MS; !(await check()); await sleep(everyMs)) {
    if (nowMs() > giveUpAt) throw new Error(`Never came true: ${check}`);
  }
}

/** `VmHWM` is the most that the process has ever held, and `VmRSS` what it holds now. */
export function memoryMb(pid, field = 'VmHWM') {
  return (
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
  );
}

export function launch(scope, args, env = {}) {
  const child = spawn(process.execPath, args, { env: { ...Object.fromEntries(OWN_SETTINGS), ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (output = (output + text).slice(-20_000)));
  const ended = once(child, 'close');
  const stop = (signal) => (child.kill('SIGCONT'), child.kill(signal), ended);
  // A profile is written only on a clean exit.
  scope.defer(() => stop(process.env.NODE_OPTIONS?.includes('-prof') ? 'SIGTERM' : 'SIGKILL'));
  return {
    child,
    output: () => output,
    async succeeds() {
      if ((await ended)[0] !== 0) throw new Error(`${args.join(' ')} failed:\n${output}`);
      return output;
    },
  };
}

export async function createDatabase(scope, postgresUrl) {
  const name = `bench_${randomBytes(4).toString('hex')}`;
  const admin = new pg.Pool({ connectionString: postgresUrl, max: 1 });
  await admin.query(`CREATE DATABASE ${name}`);
  const url = new URL(name, postgresUrl).href;
  const pool = new pg.Pool({ connectionString: url, max: 16 }).on('error', () => undefined);
  scope.defer(async () => {
    await pool.end();
    await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await admin.end();
  });
  return { url, pool };
}

/** An API and a projector, as processes of their own with the default settings, on a new database. */
export async function startCandor(scope, postgresUrl) {
  const { url: databaseUrl, pool } = await createDatabase(scope, postgresUrl);
  const env = {
    CANDOR_DATABASE_URL: databaseUrl,
    CANDOR_PORT: '0',
    CANDOR_ADMIN_TOKEN: TOKEN,
    CANDOR_TOKEN: TOKEN,
  };
  const [api, projector] = ['api', 'projector'].map((command) => launch(scope, [BIN, command], env));
  const address = ({ child, output }) => {
    if (child.exitCode !== null) throw new Error(output());
    return /listening on (\S+)\n/.exec(output())?.[1];
  };
  await until(() => address(api) && address(projector));
  const url = (env.CANDOR_URL = address(api));

  // Lighter than `fetch`, as this process shares the machine with what it measures.
  const connections = new Pool(url, { headersTimeout: GIVE_UP_MS });
  scope.defer(() => connections.destroy());
  function send(body, token = TOKEN) {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    return connections.request({ path: '/graphql', method: 'POST', headers, body });
  }
  async function post(body, token) {
    const { data, errors } = await (await send(body, token)).body.json();
    if (errors) throw Object.assign(new Error(errors[0].message), errors[0].extensions);
    return data;
  }

  const run = (...args) => launch(scope, [BIN, ...args], env);
  const candor = {
    api,
    projector,
    pool,
    env,
    post,
    log: new PostgresLog({ query: async (text, values) => (await pool.query(text, values)).rows }),
    run,
    /** Leaves a large answer unparsed, which would stall this process's own timings. Gives the code of an error. */
    async fire(query, token) {
      const bytes = Buffer.from(await (await send(JSON.stringify({ query }), token)).body.arrayBuffer());
      return bytes.length < 10_000 ? JSON.parse(bytes).errors?.[0].extensions.code : undefined;
    },
    graphql: (query, variables, token) => post(JSON.stringify({ query, variables }), token),
    async createToken(roles, scopes) {
      const mutation = 'mutation ($input: TokenInput!) { createToken(input: $input) { token } }';
      return (await candor.graphql(mutation, { input: { roles, scopes } })).createToken.token;
    },

    /** Resolves to a list that grows by `{id, podsReady, at}` with each change, until its `close`. */
    async watch(onChange = () => undefined) {
      const client = createClient({
        url: `${url.replace('http', 'ws')}/graphql`,
        connectionParams: { authorization: `Bearer ${TOKEN}` },
        retryAttempts: 0,
      });
      const close = () => Promise.resolve(client.dispose()).catch(() => undefined);
      scope.defer(close);
      const changes = Object.assign([], { close });
      const next = ({ data }) => onChange(changes[changes.push({ ...data.s, at: nowMs() }) - 1]);
      const query = 'subscription { s: deploymentStatusChanged { id podsReady phase message } }';
      client.subscribe(
        { query },
        {
          next,
          error: (error) => note(`The subscription failed: ${JSON.stringify(error)}`),
          complete: () => undefined,
        },
      );
      await client.iterate({ query: '{ server { time } }' }).next();
      return changes;
    },

    async projected() {
      const head = (await pool.query('SELECT position FROM log_head')).rows[0].position;
      await until(async () => (await candor.checkpoint('read_models')) >= head);
    },
    checkpoint: async (schema) =>
      toCount((await pool.query(`SELECT position FROM ${schema}.checkpoint`)).rows[0].position),

    async indexed() {
      const head = await candor.checkpoint('read_models');
      await until(async () => (await candor.checkpoint('audit')) >= head, 100);
    },

    /** Fails unless the read models equal a fresh fold of the log. */
    verify: () => run('log', 'verify').succeeds(),
  };
  await until(async () => (await candor.graphql('{ server { projecting } }')).server.projecting);
  return candor;
}
