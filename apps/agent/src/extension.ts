import type { Logger } from 'pino';
import type { CandorClient } from '#sdk/client';
import type { KubernetesApi } from './kubernetes/api.js';
import type { Discovery } from './kubernetes/discovery.js';

/** What the applier and diagnostics get from the agent that runs them. */
export interface ExtensionContext {
  cluster: string;
  /** Null for all namespaces. */
  namespaces: string[] | null;
  client: CandorClient;
  kubernetes: KubernetesApi;
  discovery: Discovery;
  logger: Logger;
  /** Aborts when the agent stops, or when a newer agent takes the cluster over. */
  signal: AbortSignal;
}

/** Runs until the signal aborts. One that throws is started again after a pause. */
export type Extension = (context: ExtensionContext) => Promise<void>;
