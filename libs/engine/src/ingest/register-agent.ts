import { decideRegistration, requireSilence } from '#domain/cluster/decide';
import type { AgentIdentity } from '#domain/cluster/facts';
import type { Instant } from '#domain/time';
import type { Engine } from '../engine.js';
import type { Origin } from '../write/append-facts.js';

export interface Registration {
  cluster: string;
  agent: AgentIdentity;
  /** For an agent on standby. */
  onlyIfSilent?: boolean | null;
}

/** Starts an epoch, which fences every earlier one. */
export async function registerAgent(
  { clock, clusters, settings }: Engine,
  { cluster, agent, onlyIfSilent }: Registration,
  origin: Origin,
): Promise<{ epoch: number; serverTime: Instant; staleAfterMs: number }> {
  let epoch = 0;
  await clusters.decide(cluster, origin, (state, context) => {
    if (onlyIfSilent) requireSilence(state, context);
    epoch = state.epoch + 1;
    return decideRegistration(state, agent);
  });
  return { epoch, serverTime: clock.now(), staleAfterMs: settings.staleAfterMs };
}
