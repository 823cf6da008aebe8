import type { DeploymentState } from '#domain/deployment/state';
import type { Instant } from '#domain/time';
import type { Host } from '#host/host';

/** Reads a deployment's true state, where a read model that lags would mislead. */
export async function readState<Result>(
  host: Host,
  deploymentId: string,
  read: (state: DeploymentState, now: Instant) => Result,
): Promise<Result> {
  const nobody = { actor: { kind: 'SYSTEM', name: 'api' } } as const;
  const receipt = await host.deployments.decide(deploymentId, nobody, (state, now) => ({
    facts: [],
    result: read(state, now),
  }));
  return receipt.result;
}
