import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Interest } from '#database/operational/worker.repository';
import { touchesCluster } from '#domain/access/principal';
import { type Claim, decideClaim } from '#domain/deployment/decide/lease';
import { badInput, CandorError } from '#domain/errors';
import type { Actor } from '#domain/events/envelope';
import { parseClusterName, splitDeploymentId } from '#domain/identifiers';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import type { Caller } from '../access/caller.js';
import type { ClaimInput, Lease } from '../graphql/schema.generated.js';
import { checkName, checkRange, optionalName, optionalRevision } from '../intents/input-text.js';
import { readState } from '../intents/read-state.js';
import { encodeLeaseToken, newLeaseSecret } from './lease-token.js';
import { type Claimant, WorkDispatcher } from './work-dispatcher.js';
import { workerActor } from './worker-access.js';
import { WorkerPresence } from './worker-presence.js';

const DEFAULT_LEASE_SECONDS = 30;
const MAX_LEASE_SECONDS = 3600;
const MAX_WAIT_SECONDS = 60;

type Request = Omit<Claim, 'secretHash'>;

export class ClaimWork extends Command<Lease | null> {
  constructor(
    readonly caller: Caller,
    readonly input: ClaimInput,
  ) {
    super();
  }
}

@CommandHandler(ClaimWork)
export class ClaimWorkHandler implements ICommandHandler<ClaimWork> {
  constructor(
    private readonly engine: Engine,
    private readonly dispatcher: WorkDispatcher,
    private readonly presence: WorkerPresence,
  ) {}

  async execute({ caller, input }: ClaimWork): Promise<Lease | null> {
    const actor = workerActor(caller, input.kind);
    const request = parseRequest(input);
    const waitMs = checkRange('waitSeconds', input.waitSeconds ?? 0, 0, MAX_WAIT_SECONDS) * SECOND_MS;
    const interest: Interest = {
      kind: input.kind,
      scopes: caller.principal.scopes,
      within: parsePlace(caller, input),
      task: request.task ?? null,
    };
    await this.presence.note(interest, this.engine.clock.now() + waitMs);

    const claimant: Claimant = {
      interest,
      revision: request.revision ?? null,
      signal: caller.signal,
      claim: ({ deploymentId, revision, task }) =>
        this.lease(deploymentId, { ...request, revision, task: task ?? undefined }, actor),
    };
    // A named deployment needs no queue: its own stream answers at once.
    let lease = input.deploymentId == null ? null : await this.lease(input.deploymentId, request, actor);
    if (!lease && (input.deploymentId == null || waitMs > 0))
      lease = await this.dispatcher.dispatch(claimant, waitMs);

    // The lease is durable by now, and must reach its worker whatever becomes of this note.
    if (lease) await this.presence.note(interest, lease.expiresAt).catch(() => undefined);
    return lease;
  }

  private async lease(deploymentId: string, request: Request, actor: Actor): Promise<Lease | null> {
    const { secret, secretHash } = newLeaseSecret();
    const claim = { ...request, secretHash };
    // The claim is logged under its intent's correlation id, which only the stream knows.
    const preview = await readState(
      this.engine,
      deploymentId,
      (state, now) => decideClaim(state, claim, now).result,
    );
    if (!preview) return null;
    const origin = { actor, correlationId: preview.correlationId };
    const { result } = await this.engine.deployments.decide(deploymentId, origin, (state, now) =>
      decideClaim(state, claim, now),
    );
    if (!result) return null;
    const token = encodeLeaseToken(deploymentId, result, secret);
    return {
      ...result,
      token,
      deploymentId,
      task: result.task ?? null,
      leaseSeconds: request.leaseMs / SECOND_MS,
    };
  }
}

function parseRequest({ kind, worker, leaseSeconds, deploymentId, revision, task }: ClaimInput): Request {
  if (revision != null && deploymentId == null) throw badInput('revision', 'needs deploymentId');
  if (task != null && kind !== 'TASK') throw badInput('task', 'goes only with kind: TASK');
  return {
    kind,
    worker: checkName('worker', worker),
    leaseMs:
      checkRange('leaseSeconds', leaseSeconds ?? DEFAULT_LEASE_SECONDS, 1, MAX_LEASE_SECONDS) * SECOND_MS,
    revision: optionalRevision('revision', revision, 1),
    task: optionalName('task', task),
  };
}

function parsePlace(caller: Caller, { cluster, deploymentId }: ClaimInput): string | null {
  if (cluster == null) return deploymentId ?? null;
  if (!touchesCluster(caller.principal.scopes, parseClusterName(cluster))) {
    throw new CandorError('FORBIDDEN', `The cluster ${cluster} is outside this token's scopes`);
  }
  if (deploymentId != null && splitDeploymentId(deploymentId).cluster !== cluster) {
    throw badInput('deploymentId', `is not in the cluster ${cluster}`);
  }
  return deploymentId ?? cluster;
}
