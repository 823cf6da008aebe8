import { Injectable } from '@nestjs/common';
import { ManifestRepository } from '#database/operational/manifest.repository';
import { admitDriverRequest, type DriverRequest } from '#domain/deployment/decide/driver-intent';
import { conflict, editOfResource, ownedByResource } from '#domain/deployment/decide/guards';
import { openRevision, type RevisionContent } from '#domain/deployment/decide/intent';
import {
  isSameSpec,
  jobsFor,
  renderBasis,
  type Deployed,
  type RenderBasis,
} from '#domain/deployment/driver-state';
import { manifestsInUse } from '#domain/deployment/queries';
import { versionOf, type DriverContent } from '#domain/drivers/driver-content';
import { CandorError } from '#domain/errors';
import { splitDeploymentId } from '#domain/identifiers';
import { ARTIFACT_PLACEHOLDER } from '#domain/revisions/images';
import { sameJson } from '#domain/same-json';
import { checkParameters } from '#drivers/check-parameters';
import { DriverRepository } from '#drivers/driver.repository';
import { Environment } from '#drivers/environment.entity';
import { EnvironmentRepository } from '#drivers/environment.repository';
import { checkRendered, manifestsOf, renderDriver, renderInputOf, requireJob } from '#drivers/render-driver';
import { Engine } from '#engine/engine';
import type { Origin } from '#engine/write/append-facts';
import type * as Schema from '../graphql/schema.generated.js';
import { readState } from '../intents/read-state.js';
import { receiptOf } from '../intents/receipt.js';
import { sha256 } from '../work/lease-token.js';
import { WorkerPresence } from '../work/worker-presence.js';

const MAX_RENDERS = 5;

/** What a revision is to be. With no `driverVersion`, it takes the one that was added last. */
export interface Wanted
  extends Omit<Deployed, 'driverVersion'>, Pick<DriverContent, 'promotedFrom' | 'restoredFrom'> {
  driverVersion: string | null;
}

export interface DriverOrder extends DriverRequest {
  deploymentId: string;
  origin: Origin;
  why?: string;
  stack?: string;
  /** It leaves the version and parameters as they are, and so is open to a deployment that a resource owns. */
  keepsResource?: boolean;
  choose(current: Deployed | null): Wanted | Promise<Wanted>;
}

interface Prepared {
  manifests: string;
  content: RevisionContent;
}

/** The one way from a driver to a revision. Nothing is stored until all has been checked and rendered. */
@Injectable()
export class DriverIntents {
  constructor(
    private readonly engine: Engine,
    private readonly drivers: DriverRepository,
    private readonly environments: EnvironmentRepository,
    private readonly manifests: ManifestRepository,
    private readonly presence: WorkerPresence,
  ) {}

  async record(order: DriverOrder): Promise<Schema.IntentReceipt> {
    const { engine } = this;
    const { deploymentId, origin } = order;
    const recall = { key: order.idempotency?.key };
    for (let renders = 0; renders < MAX_RENDERS; renders += 1) {
      const { earlier, basis, revision, inUse } = await readState(
        engine,
        deploymentId,
        (state) => ({
          earlier: admitDriverRequest(state, order),
          basis: renderBasis(state),
          revision: state.desiredRevision,
          inUse: manifestsInUse(state),
        }),
        recall,
      );
      if (earlier !== null)
        return receiptOf(engine, deploymentId, { result: earlier, cursor: null, appended: 0 });
      const environment = await this.environments.at(deploymentId);
      const { manifests, content } = await this.prepare(order, basis, environment);
      // An edit of the environment meanwhile has either not seen this revision, or has opened one of its own.
      if ((await this.environments.at(deploymentId))?.edits !== environment?.edits) continue;
      await this.manifests.store({
        deploymentId,
        hash: sha256(manifests),
        content: manifests,
        storedAt: engine.clock.now(),
      });
      await this.manifests.dropOld(deploymentId, inUse);
      const alive = await this.presence.aliveFor(deploymentId);
      const { result, ...receipt } = await engine.deployments.decide<number | null>(
        deploymentId,
        origin,
        (state) => {
          const repeated = admitDriverRequest(state, order);
          if (repeated !== null || state.desiredRevision !== revision || !sameJson(renderBasis(state), basis))
            return { facts: [], result: repeated };
          return openRevision(state, content, alive);
        },
        recall,
      );
      if (result !== null) return receiptOf(engine, deploymentId, { ...receipt, result });
    }
    throw new CandorError('UNAVAILABLE', 'Too many writers are changing this at once. Try again');
  }

  /** Throws what `record` would in that environment, and stores nothing. */
  async check(order: DriverOrder, environment: Environment): Promise<void> {
    const basis = await readState(this.engine, order.deploymentId, (state) => {
      admitDriverRequest(state, order);
      return renderBasis(state);
    });
    await this.prepare(order, basis, environment);
  }

  private async prepare(
    order: DriverOrder,
    basis: RenderBasis,
    environment: Environment | null,
  ): Promise<Prepared> {
    const { deploymentId, idempotency, resource, why, stack } = order;
    const { needsBuild, source, ...wanted } = await order.choose(basis.current);
    const driver = await this.drivers.load(wanted.driver, wanted.driverVersion);
    const version = versionOf({ ...wanted, driverVersion: driver.version });
    const parameters = checkParameters(wanted.parameters);
    const unchanged = basis.current && isSameSpec({ ...version, parameters }, basis.current);
    // What comes from elsewhere must not replace another app of the same name, and prune its volumes.
    if ((wanted.promotedFrom ?? wanted.restoredFrom) && (basis.occupant ?? driver.name) !== driver.name)
      throw conflict(
        'deploymentId',
        `${deploymentId} is not deployed by the driver ${driver.name}. Retire it, or deploy it with that driver`,
        'OTHER_DRIVER',
      );
    if (basis.owned && !resource && !(order.keepsResource && unchanged))
      throw ownedByResource(
        deploymentId,
        editOfResource(version, sameJson(basis.current?.parameters, parameters) ? undefined : parameters),
      );

    const restores = wanted.restoredFrom !== undefined;
    const chosen = {
      ...version,
      digest: driver.digest,
      environment: environment?.name ?? null,
      parameters,
      values: driver.parameters.resolve(environment?.parameters ?? {}, parameters),
      previousAppVersion: basis.data?.driver === driver.name ? basis.data.appVersion : null,
      promotedFrom: wanted.promotedFrom,
      restoredFrom: wanted.restoredFrom,
    };
    const rendered = await renderDriver(driver, renderInputOf(deploymentId, chosen, needsBuild));
    if (restores) requireJob(driver, rendered, 'restore');
    const artifact = needsBuild ? ARTIFACT_PLACEHOLDER : version.artifact;
    const jobs = jobsFor(basis, { ...version, artifact }, restores).filter((job) => rendered.jobs[job]);
    const manifests = manifestsOf(rendered, jobs);
    const steps = checkRendered(manifests, splitDeploymentId(deploymentId).namespace);
    // A resource owns its version, and a restore that was rolled back would hide what became of the data.
    const rollsBack = environment?.rollBackOnFailure && !basis.owned && !resource && !restores;
    const content: RevisionContent = {
      work: needsBuild ? ['BUILD', 'APPLY'] : ['APPLY'],
      images: [],
      retrySafe: true,
      deadlines: { ...this.engine.settings.deadlines, ...driver.deadlines },
      manifestsHash: sha256(manifests),
      driver: { ...chosen, jobs: Object.fromEntries(jobs.map((job) => [job, rendered.jobs[job]?.name])) },
      source: source ?? undefined,
      steps: steps.length > 0 ? steps : undefined,
      rollBackOnFailure: rollsBack || undefined,
      idempotency,
      resource,
      stack,
      why,
    };
    return { manifests, content };
  }
}
