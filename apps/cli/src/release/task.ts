import type { RequestOptions } from '#sdk/base-client';
import { InvalidArgumentError } from 'commander';
import { EXIT } from '#config/exit-codes';
import { usageError } from '#domain/errors';
import { printable } from '#domain/text/printable';
import type { CandorClient } from '#sdk/client';
import { isTransient } from '#sdk/errors';
import type { IntentReceipt, Task } from '#sdk/types';
import { pause } from '#timing/pause';
import { note, oneLine, outliveClosedOutput, print, printJson } from '../output/print.js';
import { inWords } from '../status/status-view.js';
import { DEFAULT_TIMEOUT_MS } from '../wait/run-wait.js';
import { announce, type ReceiptOptions } from './receipt.js';

const POLL_MS = 500;
const REQUEST_TIMEOUT_MS = 30_000;
const EXIT_CODES = {
  SUCCEEDED: EXIT.ok,
  FAILED: EXIT.failed,
  CANCELLED: EXIT.failed,
  QUEUED: EXIT.noProof,
  STARTED: EXIT.noProof,
};

export function parameterArgument(
  text: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give a name and a value, such as keep=30d.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

/** Says what was queued and, with `--wait`, how it ended. A task changes no phase, so the gate cannot tell that. */
export async function announceTask(
  client: CandorClient,
  receipt: IntentReceipt,
  name: string,
  options: ReceiptOptions,
): Promise<void> {
  const { deploymentId } = receipt;
  const sentence = `Queued the task ${name} for ${deploymentId}.`;
  if (!options.wait) return announce(client, receipt, sentence, options);
  const id = requireTaskId(receipt);
  note(oneLine(`${sentence} Its id is ${id}.`));
  const task = await awaitEnd((request) => client.task(deploymentId, id, request), options);
  if (options.json) return printJson({ ...receipt, task });
  if (task?.result) print(printable(task.result));
  note(oneLine(`The task ${describeEnd(task)}`));
}

export function requireTaskId({ taskId }: IntentReceipt): number {
  if (taskId === null) throw usageError('the task of that idempotency key is too old to wait for');
  return taskId;
}

type Ending = Pick<Task, 'state' | 'endedAt' | 'detail'>;

export function describeEnd(task: Ending | null): string {
  const outcome = task?.endedAt
    ? `has ended as ${inWords(task.state)}`
    : 'has not ended in time, and goes on';
  return `${outcome}${task?.detail ? `: ${task.detail}` : '.'}`;
}

/** Gives the task as it was last read, and sets the exit code by it. */
export async function awaitEnd<T extends Ending>(
  read: (options: RequestOptions) => Promise<T | null>,
  { timeout = DEFAULT_TIMEOUT_MS }: ReceiptOptions,
): Promise<T | null> {
  outliveClosedOutput();
  for (const giveUpAt = performance.now() + timeout; ; await pause(POLL_MS)) {
    const last = performance.now() >= giveUpAt;
    try {
      const task = await read({ timeoutMs: REQUEST_TIMEOUT_MS });
      process.exitCode = EXIT_CODES[task?.state ?? 'QUEUED'];
      if (last || task?.endedAt) return task;
    } catch (error) {
      if (last || !isTransient(error)) throw error;
    }
  }
}
