import type { Logger } from '#config/logger';
import type { KubernetesApi } from '#kubernetes/client/api';
import type { Discovery } from '#kubernetes/client/discovery';
import type { CandorClient } from '#sdk/client';

interface AgentContext {
  cluster: string;
  /** Null for all namespaces. */
  namespaces: string[] | null;
  client: CandorClient;
  env: NodeJS.ProcessEnv;
  logger: Logger;
  /** Aborts when the agent stops, or when a newer agent takes the cluster over. */
  signal: AbortSignal;
}

/** What the applier and diagnostics get from the agent. Each runs until the signal aborts. */
export interface ExtensionContext extends AgentContext {
  kubernetes: KubernetesApi;
  discovery: Discovery;
}

/** What diagnostics get instead when the agent plays a file. */
export interface RecordingContext extends AgentContext {
  kubernetes: null;
  /** The objects as played so far, Events included. */
  recorded: () => object[];
}
