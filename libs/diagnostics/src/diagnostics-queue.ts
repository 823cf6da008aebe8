import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SETTINGS, type SettingsOf } from '#config/schema';
import { readGroup } from '#config/setting';
import { Settings } from '#config/settings';
import { CandorError } from '#domain/errors';
import type { Actor } from '#domain/events/envelope';
import { splitDeploymentId } from '#domain/identifiers';
import { Engine } from '#engine/engine';
import type { DiagnosticsRow } from './diagnostics.entity.js';
import { DiagnosticsRepository, type RequestKey } from './diagnostics.repository.js';

export interface DiagnosticsOrder {
  deploymentId: string;
  actor: Actor;
  correlationId?: string;
  /** Makes the request an automatic one, filed under that revision. */
  failedRevision?: number;
}

@Injectable()
export class DiagnosticsQueue {
  readonly settings: SettingsOf<'diagnostics'>;

  constructor(
    private readonly engine: Engine,
    private readonly requests: DiagnosticsRepository,
    { env }: Settings,
  ) {
    this.settings = readGroup(SETTINGS.diagnostics, env);
  }

  /** The request is appended first, so that no logs are ever fetched without a record of who asked. */
  async add({ deploymentId, failedRevision, ...origin }: DiagnosticsOrder): Promise<DiagnosticsRow> {
    const { engine, settings } = this;
    const id = randomUUID();
    const automatic = failedRevision !== undefined;
    const { result: desiredRevision } = await engine.deployments.decide(
      deploymentId,
      origin,
      ({ status }) => {
        if (!status)
          throw new CandorError('NOT_FOUND', `There is no deployment ${deploymentId}`, {
            field: 'deploymentId',
          });
        return {
          facts: [{ type: 'DiagnosticsRequested', data: { id, automatic } }],
          result: status.desiredRevision,
        };
      },
    );
    const now = engine.clock.now();
    const row: DiagnosticsRow = {
      id,
      deploymentId,
      cluster: splitDeploymentId(deploymentId).cluster,
      revision: failedRevision ?? desiredRevision,
      state: 'PENDING',
      automatic,
      requestedBy: origin.actor.name,
      requestedAt: now,
      answerBy: now + settings.timeoutMs,
      finishedAt: null,
      expiresAt: now + (automatic ? settings.keepAutomaticMs : settings.keepMs),
      error: null,
      bundle: null,
    };
    await this.requests.insert(row);
    return row;
  }

  async recordOutcome(
    { id, deploymentId }: RequestKey,
    state: 'COMPLETED' | 'FAILED' | 'EXPIRED',
    actor: Actor,
  ): Promise<void> {
    await this.engine.deployments.decide(deploymentId, { actor }, () => ({
      facts: [{ type: 'DiagnosticsFinished', data: { id, state } }],
      result: null,
    }));
  }
}
