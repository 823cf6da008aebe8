import { setMaxListeners } from 'node:events';
import type { Logger } from '#config/logger';
import { KubernetesApi } from '#kubernetes/client/api';
import { Discovery } from '#kubernetes/client/discovery';
import type { ClusterLocation } from '#kubernetes/client/locate';
import { loadRules } from '#kubernetes/health/load-rules';
import { Observer } from '#kubernetes/observer/observer';
import type { ViewSource } from '#kubernetes/observer/view-source';
import { dial } from '#kubernetes/probes/dial';
import { sendDirectly } from '#kubernetes/probes/direct';
import type { CandorClient } from '#sdk/client';
import { pause } from '#timing/pause';
import { runApplier } from './applier/applier.js';
import { readApplierSettings } from './applier/settings.js';
import { runController } from './controller/controller.js';
import { runDiagnostics } from './diagnostics/diagnostics.js';
import { readCollectorSettings } from './diagnostics/settings.js';
import type { ExtensionContext, RecordingContext } from './extension.js';
import { serveHealth } from './health.js';
import { Player } from './recording/player.js';
import { readRecording } from './recording/read-recording.js';
import { Reporter } from './reporter/reporter.js';

const RESTART_EXTENSION_MS = 5000;

export interface AgentSettings {
  cluster: string;
  input: ClusterLocation | { from: 'file'; file: string };
  /** Null for all namespaces. */
  namespaces: string[] | null;
  extraKinds?: string[];
  rulesFile?: string;
  catalogue?: boolean;
  probes?: boolean;
  configMaps?: boolean;
  pollMs?: number;
  clusterUid?: string;
  /** Without it, only the images among a template's fields are hashed. A recording never uses it. */
  hashKey?: string;
  apply?: boolean;
  controller?: boolean;
  diagnostics: boolean;
  health?: { host: string; port: number };
}

export interface AgentServices {
  version: string;
  client: CandorClient;
  env: NodeJS.ProcessEnv;
  logger: Logger;
  signal: AbortSignal;
}

interface Opened {
  source: ViewSource;
  access:
    Pick<ExtensionContext, 'kubernetes' | 'discovery'> | Pick<RecordingContext, 'kubernetes' | 'recorded'>;
}

/** Runs until the signal aborts. It rides out every outage, and throws only what needs a person. */
export async function runAgent(settings: AgentSettings, services: AgentServices): Promise<void> {
  const { cluster, namespaces, health } = settings;
  const { client, env, logger, version } = services;
  // A bad setting should stop the start, not fail each run of its extension.
  readApplierSettings(env);
  readCollectorSettings(env);
  const { source, access } = await open(settings, services);
  const extensions = new Set<Promise<void>>();
  const onActive = (signal: AbortSignal): void => {
    setMaxListeners(0, signal);
    const running = runExtensions(settings, { cluster, namespaces, client, env, logger, signal, ...access });
    extensions.add(running);
    void running.then(() => extensions.delete(running));
  };
  const reporter = new Reporter({ cluster, agentVersion: version, client, source, logger, onActive });
  const probes = health && (await serveHealth(health.host, health.port, () => reporter.confirmed));
  if (probes) logger.info({ address: probes.address() }, 'Serving /healthz and /readyz');

  const ending = new AbortController();
  const signal = AbortSignal.any([services.signal, ending.signal]);
  // Every watch listens to it.
  setMaxListeners(0, signal);
  const parts = [source.run(signal), reporter.run(signal)];
  try {
    await Promise.all(parts);
  } finally {
    ending.abort();
    await Promise.allSettled([...parts, ...extensions]);
    probes?.close().closeAllConnections();
    access.kubernetes?.connection.close();
  }
}

/** The Kubernetes client takes a second and much memory to load, and a recording does without it. */
const loadConnection = () => import('#kubernetes/client/connection');
let connectionModule: ReturnType<typeof loadConnection> | undefined;

async function open(settings: AgentSettings, { env, logger }: AgentServices): Promise<Opened> {
  const { input, namespaces, extraKinds = [], pollMs, clusterUid, hashKey, catalogue = false } = settings;
  const rules = loadRules(settings.rulesFile, (problem) => logger.warn(problem));
  const judging = { rules, groupsByOwner: catalogue };
  if (input.from === 'file') {
    const source = new Player(readRecording(input.file), namespaces, judging);
    logger.info({ file: input.file }, 'Playing a recording');
    return { source, access: { kubernetes: null, recorded: () => source.objects() } };
  }
  const { ClusterConnection } = await (connectionModule ??= loadConnection());
  const api = new KubernetesApi(new ClusterConnection(input, env));
  const discovery = new Discovery(api);
  const source = new Observer({
    api,
    discovery,
    namespaces,
    extraKinds,
    pollMs,
    clusterUid,
    hashKey,
    logger,
    ...judging,
    optionalKinds: rules.kinds(catalogue),
    configMaps: settings.configMaps,
    sendProbe: settings.probes ? sendDirectly({ api, dial }) : undefined,
  });
  const { context, server } = api.connection;
  logger.info({ context, server, namespaces: namespaces ?? 'all' }, 'Observing a cluster');
  return { source, access: { kubernetes: api, discovery } };
}

async function runExtensions(settings: AgentSettings, context: ExtensionContext | RecordingContext) {
  const { logger, signal } = context;
  const keepRunning = async (name: string, run: () => Promise<void>): Promise<void> => {
    while (!signal.aborted) {
      await run().catch((error: unknown) => {
        if (!signal.aborted) logger.error({ err: error }, `The ${name} failed, and will start again`);
      });
      await pause(RESTART_EXTENSION_MS, signal);
    }
  };
  // An agent that collects no diagnostics reads no step's log either.
  const env = settings.diagnostics ? context.env : { ...context.env, CANDOR_DIAGNOSTICS_LOGS: 'false' };
  await Promise.all([
    settings.diagnostics && keepRunning('diagnostics collector', () => runDiagnostics(context)),
    settings.apply && context.kubernetes && keepRunning('applier', () => runApplier({ ...context, env })),
    settings.controller && context.kubernetes && keepRunning('controller', () => runController(context)),
  ]);
}
