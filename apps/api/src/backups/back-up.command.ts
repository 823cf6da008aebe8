import { randomBytes } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { decideBackup, revisionToBackUp, type BackupIntent } from '#domain/deployment/decide/backup';
import { requireRevision } from '#domain/deployment/decide/guards';
import { findRepeat, taskIdOf, type Decided } from '#domain/deployment/decide/intent';
import type { DeploymentState } from '#domain/deployment/state';
import { MAX_BACKUP_AGE_MS } from '#domain/drivers/backup';
import { SECOND_MS } from '#domain/time';
import { DriverRepository } from '#drivers/driver.repository';
import { badChart } from '#drivers/helm';
import { renderDriver, renderInputOf, requireJob } from '#drivers/render-driver';
import { Engine } from '#engine/engine';
import { Caller } from '../access/caller.js';
import { parseOrder } from '../drivers/parse-order.js';
import type * as Schema from '../graphql/schema.generated.js';
import { checkRange } from '../intents/input-text.js';
import { readState } from '../intents/read-state.js';
import { receiptOf } from '../intents/receipt.js';
import { WorkerPresence } from '../work/worker-presence.js';

/** The log keeps it. */
const MAX_JOB_BYTES = 64 * 1024;

export class BackUp extends Command<Schema.IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.BackupInput,
  ) {
    super();
  }
}

@CommandHandler(BackUp)
export class BackUpHandler implements ICommandHandler<BackUp> {
  constructor(
    private readonly engine: Engine,
    private readonly drivers: DriverRepository,
    private readonly presence: WorkerPresence,
  ) {}

  async execute({ caller, input }: BackUp): Promise<Schema.IntentReceipt> {
    const { engine } = this;
    const { deploymentId, keepSeconds } = input;
    const { origin, expectedRevision, idempotency } = parseOrder(caller, 'backup', input);
    if (keepSeconds != null) checkRange('keepSeconds', keepSeconds, 1, MAX_BACKUP_AGE_MS / SECOND_MS);
    const recall = { key: idempotency?.key };
    const applied = await readState(
      engine,
      deploymentId,
      (state) => {
        if (findRepeat(state, idempotency) !== null) return null;
        requireRevision(state, expectedRevision);
        return revisionToBackUp(state);
      },
      recall,
    );
    const intent = applied && { ...(await this.render(deploymentId, applied, keepSeconds)), idempotency };
    const alive = await this.presence.aliveFor(deploymentId);
    let taskId: number | null = null;
    const decide = (state: DeploymentState): Decided => {
      taskId = taskIdOf(state, { idempotency });
      const earlier = findRepeat(state, idempotency);
      return {
        facts: intent && earlier === null ? decideBackup(state, intent, alive) : [],
        result: earlier ?? state.desiredRevision,
      };
    };
    const receipt = await receiptOf(
      engine,
      deploymentId,
      await engine.deployments.decide(deploymentId, origin, decide, recall),
    );
    return { ...receipt, taskId };
  }

  private async render(
    deploymentId: string,
    { number, content, data }: ReturnType<typeof revisionToBackUp>,
    keepSeconds: number | null | undefined,
  ): Promise<BackupIntent> {
    const driver = await this.drivers.load(content.driver, content.driverVersion);
    const now = this.engine.clock.now();
    const expiresAt = now + (keepSeconds == null ? driver.keepBackupsMs : keepSeconds * SECOND_MS);
    const input = renderInputOf(deploymentId, content);
    // An id is no name for a file: it repeats in other environments, and after an erasure.
    const name = `${input.name}-${new Date(now).toISOString().replace(/\D/g, '').slice(0, 14)}-${randomBytes(4).toString('hex')}`;
    const rendered = await renderDriver(driver, {
      ...input,
      backup: { name, expiresAt: new Date(expiresAt).toISOString() },
    });
    const job = requireJob(driver, rendered, 'backup');
    if (Buffer.byteLength(job) > MAX_JOB_BYTES)
      throw badChart(`its backup Job is larger than ${MAX_JOB_BYTES / 1024} KiB`);
    return {
      job,
      backup: { ...data, revision: number, parameters: content.parameters, expiresAt },
    };
  }
}
