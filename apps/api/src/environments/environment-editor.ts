import { Injectable } from '@nestjs/common';
import { Database } from '#database/database';
import { conflict } from '#domain/deployment/decide/guards';
import { changedPaths, mergeValues } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { checkParameters } from '#drivers/check-parameters';
import { DriverRepository } from '#drivers/driver.repository';
import { Environment } from '#drivers/environment.entity';
import { EnvironmentRepository } from '#drivers/environment.repository';
import { Engine } from '#engine/engine';
import { Caller } from '../access/caller.js';
import { DriverIntents, type DriverOrder } from '../drivers/driver-intents.js';
import { parseOrder } from '../drivers/parse-order.js';
import type * as Schema from '../graphql/schema.generated.js';
import { deploymentsIn, requireWholeEnvironment, showEnvironment } from './environment-access.js';

@Injectable()
export class EnvironmentEditor {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly drivers: DriverRepository,
    private readonly environments: EnvironmentRepository,
    private readonly intents: DriverIntents,
  ) {}

  /** It compares with each revision's frozen values, so the same edit again ends one that was cut short. */
  async preview(
    caller: Caller,
    input: Schema.EnvironmentEditInput,
  ): Promise<Schema.EnvironmentEdit & { environment: Environment }> {
    const before = await this.environments.named(input.environment, caller.principal.scopes, 'environment');
    requireWholeEnvironment(caller, before.id);
    const patch = checkParameters(input.parameters);
    const parameters = checkParameters(mergeValues(input.resetParameters ? {} : before.parameters, patch));
    const rollBackOnFailure = input.rollBackOnFailure ?? before.rollBackOnFailure;
    const redeployments: Schema.Redeployment[] = [];
    for (const { revision } of await deploymentsIn(this.database, this.engine, before.id)) {
      const { deploymentId, driver: content } = revision;
      if (!content) continue;
      const { appVersion } = content;
      const driver = await this.drivers.load(content.driver, content.driverVersion);
      try {
        const changes = changedPaths(
          content.values,
          driver.parameters.resolve(parameters, content.parameters),
        );
        if (changes.length > 0) redeployments.push({ deploymentId, appVersion, changes });
      } catch (error) {
        redeployments.push({ deploymentId, appVersion, changes: [], problem: refusalOf(error).message });
      }
    }
    return {
      environment: { ...before, ...showEnvironment(before), parameters, rollBackOnFailure },
      changes: [
        ...changedPaths(before.parameters, parameters),
        ...(rollBackOnFailure === before.rollBackOnFailure ? [] : ['rollBackOnFailure']),
      ],
      redeployments,
    };
  }

  async edit(caller: Caller, input: Schema.EnvironmentEditInput): Promise<Schema.EnvironmentEdit> {
    const edit = await this.preview(caller, input);
    const { environment, changes, redeployments } = edit;
    const { id, name } = environment;
    const { origin, why } = parseOrder(caller, 'edit', input);
    const orderFor = (deploymentId: string): DriverOrder => ({
      deploymentId,
      origin,
      why: `The environment ${name} was edited${why ? `: ${why}` : ''}`,
      keepsResource: true,
      choose(current) {
        if (current) return current;
        throw conflict('deploymentId', `${deploymentId} no longer has a driver`);
      },
    });
    for (const { deploymentId } of redeployments) {
      await this.intents.check(orderFor(deploymentId), environment).catch((error: unknown) => {
        const { code, message, details } = refusalOf(error);
        throw new CandorError(
          code,
          `Nothing was changed, as ${deploymentId} could not be redeployed. ${message}`,
          details,
        );
      });
    }
    if (changes.length > 0) {
      const fact = { type: 'EnvironmentEdited', data: { id, scope: id, name, changes, why } } as const;
      // The edit comes first, as one that loses a race must leave no record.
      if (!(await this.environments.update(environment)))
        throw conflict(
          'environment',
          `${name} was edited or removed meanwhile, so nothing was changed. Try again`,
        );
      await this.engine.audit('drivers', fact, origin.actor, origin.correlationId);
    }
    for (const each of redeployments) {
      try {
        each.revision = (await this.intents.record(orderFor(each.deploymentId))).revision;
      } catch (error) {
        each.problem = refusalOf(error).message;
      }
    }
    return edit;
  }
}

function refusalOf(error: unknown): CandorError {
  if (error instanceof CandorError) return error;
  throw error;
}
