import type { WaitOptions } from '../wait/show-gate.js';
import type { Command } from 'commander';
import { usageError } from '#domain/errors';
import type { CandorClient } from '#sdk/client';
import type { DeploymentStatus } from '#sdk/schema.generated';
import type { IntentReceipt } from '#sdk/types';
import { note, oneLine, outliveClosedOutput, print, printJson } from '../output/print.js';
import { statusAdvice } from '../status/status-view.js';
import { runWait, withTimeoutOption } from '../wait/run-wait.js';

const PROJECTION_TIMEOUT_MS = 3000;

export interface ReceiptOptions extends WaitOptions {
  wait?: boolean;
}

export function withWaitOptions(command: Command): Command {
  return withTimeoutOption(command.option('--wait', 'then wait for proof, as "candor wait" does')).hook(
    'preAction',
    () => {
      const { wait, timeout } = command.opts<ReceiptOptions>();
      if (timeout !== undefined && !wait) throw usageError('--timeout needs --wait');
    },
  );
}

/** Says what was recorded and, with `--wait`, gates on it. */
export async function announce(
  client: CandorClient,
  receipt: IntentReceipt,
  sentence: string | ((status: DeploymentStatus | null) => string),
  options: ReceiptOptions & { requireRunning?: boolean },
): Promise<void> {
  const { deploymentId, revision, cursor } = receipt;
  outliveClosedOutput();
  if (typeof sentence === 'string' && !options.json) print(oneLine(sentence));
  // So that the next command of a script reads this change, and not the failure that it retries.
  const shown = await client
    .deploymentStatus(deploymentId, { atLeast: cursor, timeoutMs: PROJECTION_TIMEOUT_MS })
    .catch(() => (note('It is recorded, but does not show in statuses yet.'), null));
  if (typeof sentence !== 'string' && !options.json) print(oneLine(sentence(shown)));
  if (shown?.reason === 'AWAITING_ROLLBACK') (options.json ? note : print)(statusAdvice(shown).join('\n'));
  if (!options.wait) return options.json ? printJson(receipt) : undefined;
  const [status = null] = await runWait(
    client,
    {
      ids: [deploymentId],
      selector: { revision },
      terms: { requireRunning: options.requireRunning },
      atLeast: shown ? null : cursor,
    },
    options,
  );
  if (options.json) printJson({ ...receipt, status });
}
