import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { badInput } from '#domain/errors';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '#domain/time';
import { AGENT_SETTINGS } from './agent-settings.js';
import { readDeadlines } from './deadlines.js';
import { choiceSetting, durationSetting, textSetting, urlSetting, type Env } from './readers.js';
import {
  custom,
  duration,
  flag,
  integer,
  list,
  MIN_SECRET_CHARACTERS,
  optional,
  text,
  type Values,
} from './setting.js';

const KIB = 1024;
const MIB = 1024 * KIB;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
const A_SECOND_OR_MORE = { min: SECOND_MS };
const REPAIR_INTERVAL = { min: 100, max: DAY_MS };

export const DEFAULT_BODY_BYTES = 16 * MIB;
export const DEFAULT_BATCH_ITEMS = 10_000;
export const DEFAULT_QUERY_COST = 250_000;

/** Every setting. A process reads only the groups that it uses. */
export const SETTINGS = {
  server: {
    host: text('CANDOR_HOST', '127.0.0.1', 'The address to listen on; `0.0.0.0` for all'),
    port: integer('CANDOR_PORT', 4780, '`0` takes any free port, and prints it', { max: 65_535 }),
    databaseUrl: custom(
      'CANDOR_DATABASE_URL',
      '',
      'PostgreSQL, directly or through PgBouncer in transaction mode',
      (env, name) => urlSetting(env, name, ['postgres', 'postgresql']),
    ),
    databaseCaFile: optional(
      'CANDOR_DATABASE_CA_FILE',
      '',
      "The certificates of the database's private CA. It turns on TLS, as `sslrootcert` in the URL does",
    ),
    dataDir: custom(
      'CANDOR_DATA_DIR',
      '`$XDG_DATA_HOME/candor`, else `~/.local/share/candor`',
      'The embedded database, used when there is no URL',
      readDataDir,
    ),
    eventStoreUrl: custom(
      'CANDOR_EVENTSTORE_URL',
      '',
      'Keeps the log in EventStoreDB or KurrentDB',
      (env, name) => urlSetting(env, name, ['esdb', 'esdb+discover', 'kurrentdb', 'kurrentdb+discover']),
    ),
    adminToken: custom(
      'CANDOR_ADMIN_TOKEN',
      'made at the first start',
      'At least 16 ASCII characters, with no spaces',
      readAdminToken,
    ),
    staleAfterMs: duration(
      'CANDOR_STALE_AFTER',
      30 * SECOND_MS,
      "How long a silence lasts before statuses read `UNKNOWN`, from `1s` to `1d`. Below `15s`, a projector's takeover can show as `UNKNOWN`",
      { min: SECOND_MS, max: DAY_MS },
    ),
    keepHistoryMs: custom(
      'CANDOR_KEEP_HISTORY',
      'for ever',
      'How long events and history are kept, such as `90d`. See [retention](retention.md)',
      (env, name) => durationSetting(env, name, 0, A_SECOND_OR_MORE) || undefined,
    ),
    deadlines: custom(
      'CANDOR_DEADLINE_*',
      'see [reasons](reasons.md#deadlines)',
      'One deadline, by its name in capitals: `CANDOR_DEADLINE_IMAGE_PULL=5m`, `CANDOR_DEADLINE_RESTARTS=5`',
      readDeadlines,
    ),
  },
  monitoring: {
    metricsArePublic: flag('CANDOR_METRICS_PUBLIC', false, 'Serves `/metrics` without a token'),
    metricsBy: custom(
      'CANDOR_METRICS_BY',
      '',
      '`stack` or `namespace`: adds metrics with that label, by which alerts can be routed',
      (env, name) =>
        textSetting(env, name)
          ? choiceSetting(env, name, ['stack', 'namespace'] as const, 'stack')
          : undefined,
    ),
    metricsMaxGroups: integer(
      'CANDOR_METRICS_MAX_GROUPS',
      500,
      'How many of them get series. Those that need attention come first',
      { min: 1 },
    ),
    logLevel: custom(
      'CANDOR_LOG_LEVEL',
      '`info`',
      '`trace`, `debug`, `info`, `warn`, `error`, `fatal` or `silent`. `debug` logs every request',
      (env, name) => choiceSetting(env, name, LOG_LEVELS, 'info'),
    ),
    logFormat: custom(
      'CANDOR_LOG_FORMAT',
      '`json`; `text` on a terminal',
      'Logs go to standard error',
      (env, name) =>
        textSetting(env, name) ? choiceSetting(env, name, ['json', 'text'], 'json') : undefined,
    ),
  },
  retention: {
    keepConfirmationsMs: duration(
      'CANDOR_KEEP_CONFIRMATIONS',
      HOUR_MS,
      "How long the log keeps agents' confirmations. Dropping them changes no past status",
      A_SECOND_OR_MORE,
    ),
    packAfterMs: duration(
      'CANDOR_PACK_AFTER',
      DAY_MS,
      'The age at which events and history are [packed](storage.md#packs). Nothing is lost',
      { min: HOUR_MS },
    ),
  },
  limits: {
    bodyBytes: integer('CANDOR_MAX_BODY_BYTES', DEFAULT_BODY_BYTES, 'Bytes in a request', {
      min: KIB,
      max: 256 * MIB,
    }),
    batchItems: integer('CANDOR_MAX_BATCH_ITEMS', DEFAULT_BATCH_ITEMS, 'Objects in a list', { min: 1 }),
    queryCost: integer('CANDOR_MAX_QUERY_COST', DEFAULT_QUERY_COST, 'The cost of a query', { min: 1 }),
    requestsPerSecond: integer('CANDOR_MAX_REQUESTS_PER_SECOND', 1000, 'For a token', { min: 1 }),
    subscriptionsPerToken: integer(
      'CANDOR_MAX_SUBSCRIPTIONS',
      1000,
      'Subscriptions of a token, and likewise sockets',
      { min: 1 },
    ),
    slowSubscriberMs: duration(
      'CANDOR_SLOW_SUBSCRIBER_AFTER',
      15 * SECOND_MS,
      'How long a socket may leave its buffer unread',
      { min: 100 },
    ),
  },
  oidc: {
    issuer: optional('CANDOR_OIDC_ISSUER', '', 'The exact `iss`. Setting it turns OIDC on'),
    clientId: optional('CANDOR_OIDC_CLIENT_ID', '', 'Turns on sign-in, for the console and `candor login`'),
    clientSecret: optional('CANDOR_OIDC_CLIENT_SECRET', '', 'For a provider that has no public clients'),
    loginParameters: text(
      'CANDOR_OIDC_LOGIN_PARAMETERS',
      'scope=openid+email+profile+offline_access&prompt=consent',
      'Added to the authorization request, as a query string',
    ),
    audiences: list(
      'CANDOR_OIDC_AUDIENCE',
      'required without a client id',
      'Accepted `aud` values beside the client id, with commas between them',
    ),
    jwksUrl: optional(
      'CANDOR_OIDC_JWKS_URL',
      'by discovery',
      'The keys. It must be https, except on loopback',
    ),
    nameClaim: text(
      'CANDOR_OIDC_NAME_CLAIM',
      'email',
      'The name in the audit trail; `sub` when the claim is absent',
    ),
    rolesClaim: text(
      'CANDOR_OIDC_ROLES_CLAIM',
      'candor_roles',
      'A list of roles or groups. Dots reach nested claims: `realm_access.roles`',
    ),
    roleMap: custom(
      'CANDOR_OIDC_ROLE_MAP',
      "the roles' names, but for `auditor`, `metrics` and `logs`",
      '`sre=operator,"cn=dev,ou=groups"=viewer`. Once it is set, only these values count',
      (env, name) =>
        textSetting(env, name)
          ?.match(/(?:"[^"]*"|[^,])+|,/g)
          ?.map((pair) => pair.trim())
          .filter((pair) => pair !== '' && pair !== ','),
    ),
    scopesClaim: text('CANDOR_OIDC_SCOPES_CLAIM', 'candor_scopes', 'A list of scopes; `*` for no limit'),
    defaultScopes: list(
      'CANDOR_OIDC_DEFAULT_SCOPES',
      '',
      'Scopes for a token that lacks that claim. Unset, such a token is refused',
    ),
  },
  webhooks: {
    publicUrl: custom(
      'CANDOR_PUBLIC_URL',
      '',
      "The console's address, as people reach it. Every message then links to the page that explains it",
      readPublicUrl,
    ),
    allowed: list(
      'CANDOR_WEBHOOK_ALLOW',
      'none',
      'Addresses and networks that are not public and may still be called, such as `10.0.0.0/8`',
    ),
    timeoutMs: duration('CANDOR_WEBHOOK_TIMEOUT', 10 * SECOND_MS, 'How long a receiver has to answer', {
      min: 100,
      max: HOUR_MS,
    }),
    firstRetryMs: duration('CANDOR_WEBHOOK_RETRY_AFTER', 5 * SECOND_MS, 'The first pause', { min: 10 }),
    maxAttempts: integer('CANDOR_WEBHOOK_ATTEMPTS', 15, 'How many tries a delivery gets', { min: 1 }),
    keepMs: duration('CANDOR_WEBHOOK_KEEP', 14 * DAY_MS, 'How long the delivery log is kept'),
  },
  diagnostics: {
    timeoutMs: duration(
      'CANDOR_DIAGNOSTICS_TIMEOUT',
      30 * SECOND_MS,
      'From a request to its expiry',
      A_SECOND_OR_MORE,
    ),
    keepMs: duration(
      'CANDOR_DIAGNOSTICS_KEEP',
      HOUR_MS,
      'How long a requested bundle is kept',
      A_SECOND_OR_MORE,
    ),
    keepAutomaticMs: duration(
      'CANDOR_DIAGNOSTICS_KEEP_AUTOMATIC',
      DAY_MS,
      'How long an automatic one is kept',
      A_SECOND_OR_MORE,
    ),
    maxPods: integer('CANDOR_DIAGNOSTICS_MAX_PODS', 10, 'Pods in a bundle', { min: 1, max: 100 }),
    maxBytes: integer('CANDOR_DIAGNOSTICS_MAX_BYTES', 256 * KIB, 'Bytes in a bundle, as JSON', {
      min: 4 * KIB,
      max: 4 * MIB,
    }),
    maxOpenPerDeployment: integer(
      'CANDOR_DIAGNOSTICS_MAX_OPEN',
      10,
      'Unanswered requests for one deployment',
      { min: 1 },
    ),
    automaticIntervalMs: duration(
      'CANDOR_DIAGNOSTICS_AUTOMATIC_INTERVAL',
      10 * MINUTE_MS,
      'Between automatic bundles of one revision',
      A_SECOND_OR_MORE,
    ),
    automaticPerMinute: integer(
      'CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE',
      20,
      'Automatic bundles for one cluster; `0` for none',
    ),
  },
  agent: AGENT_SETTINGS,
  collector: {
    logs: flag('CANDOR_DIAGNOSTICS_LOGS', true, 'Whether to read logs'),
    logLines: integer('CANDOR_DIAGNOSTICS_LOG_LINES', 50, 'Lines of each log', { min: 1, max: 5000 }),
    lineChars: integer('CANDOR_DIAGNOSTICS_LINE_CHARS', 2000, 'Characters of each line', {
      min: 80,
      max: 100_000,
    }),
    eventWindowMs: duration('CANDOR_DIAGNOSTICS_EVENT_WINDOW', 30 * MINUTE_MS, 'How far back Events go'),
    maxEvents: integer('CANDOR_DIAGNOSTICS_MAX_EVENTS', 100, 'Events in a bundle, warnings first', {
      max: 5000,
    }),
    readTimeoutMs: duration(
      'CANDOR_DIAGNOSTICS_READ_TIMEOUT',
      5 * SECOND_MS,
      'For each read from Kubernetes',
      { min: 100, max: 5 * MINUTE_MS },
    ),
    concurrency: integer('CANDOR_DIAGNOSTICS_CONCURRENCY', 2, 'Bundles collected at once', {
      min: 1,
      max: 16,
    }),
  },
  applier: {
    namespaces: list(
      'CANDOR_APPLY_NAMESPACES',
      'all that are observed',
      'Where it may apply. Work for another namespace fails',
    ),
    createNamespaces: flag(
      'CANDOR_APPLY_CREATE_NAMESPACES',
      false,
      "Creates a deployment's namespace if it is missing",
    ),
    inventoryNamespace: optional(
      'CANDOR_APPLY_INVENTORY_NAMESPACE',
      "each deployment's own",
      'Where inventories are kept',
    ),
    concurrency: integer('CANDOR_APPLY_CONCURRENCY', 4, 'Applies at once, and likewise repairs', {
      min: 1,
      max: 32,
    }),
    leaseMs: duration(
      'CANDOR_APPLY_LEASE',
      30 * SECOND_MS,
      'How long work stays with an applier that has died',
      { min: 5 * SECOND_MS, max: 10 * MINUTE_MS },
    ),
    repairDelayMs: duration(
      'CANDOR_REPAIR_DELAY',
      5 * SECOND_MS,
      'From a change to its repair',
      REPAIR_INTERVAL,
    ),
    targetPollMs: duration(
      'CANDOR_REPAIR_POLL',
      5 * SECOND_MS,
      'How often it asks for suspensions and retirements',
      REPAIR_INTERVAL,
    ),
    sweepMs: duration(
      'CANDOR_REPAIR_SWEEP',
      10 * MINUTE_MS,
      'How often it checks deployments that showed no change',
      REPAIR_INTERVAL,
    ),
  },
};

export type SettingsOf<Group extends keyof typeof SETTINGS> = Values<(typeof SETTINGS)[Group]>;

/** With no slash at its end. */
function readPublicUrl(env: Env, name: string): string | undefined {
  const text = urlSetting(env, name, ['https', 'http']);
  const url = text && URL.parse(text);
  if (url === null || (url && (url.username || url.search || url.hash)))
    throw badInput(name, 'must be a plain address, such as https://candor.example.com');
  return url ? url.href.replace(/\/+$/, '') : undefined;
}

function readDataDir(env: Env, name: string): string {
  const dataHome = (): string => textSetting(env, 'XDG_DATA_HOME') ?? join(homedir(), '.local', 'share');
  return resolve(textSetting(env, name) ?? join(dataHome(), 'candor'));
}

function readAdminToken(env: Env, name: string): string | undefined {
  const token = textSetting(env, name);
  if (token === undefined || (token.length >= MIN_SECRET_CHARACTERS && /^[!-~]+$/.test(token))) return token;
  throw badInput(
    name,
    `must be at least ${MIN_SECRET_CHARACTERS} ASCII characters with no spaces; try openssl rand -hex 32`,
  );
}
