import type { Command } from 'commander';
import { EXIT } from '#config/exit-codes';
import { formatDuration, MINUTE_MS } from '#domain/time';
import type { Outcome } from '#engine/gate/gate';
import type { CandorClient } from '#sdk/client';
import type { DeploymentStatus } from '#sdk/types';
import { lastLogLines } from '../diagnostics/last-log-lines.js';
import { paint } from '../output/colour.js';
import { oneLine, outliveClosedOutput } from '../output/print.js';
import { timeoutArgument } from '../shell/arguments.js';
import { didYouMean } from '../status/near-matches.js';
import { statusAdvice, verdict } from '../status/status-view.js';
import { pollGate } from './poll.js';
import { Progress } from './progress.js';
import type { WaitTarget } from './reader.js';
import type { WaitMember, WaitResult } from './result.js';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE_MS;

const ENDINGS = {
  PROVEN: { exitCode: EXIT.ok, colour: 'green', words: 'Proven after' },
  FAILED: { exitCode: EXIT.failed, colour: 'red', words: 'Failed after' },
  SUPERSEDED: { exitCode: EXIT.superseded, colour: 'yellow', words: 'Superseded or cancelled after' },
  WAITING: { exitCode: EXIT.noProof, colour: 'magenta', words: 'No proof after' },
} as const satisfies Record<Outcome, unknown>;

export interface WaitOptions {
  timeout?: number;
  json?: boolean;
}

export function withTimeoutOption(command: Command): Command {
  const description = `how long to wait for proof (default: ${formatDuration(DEFAULT_TIMEOUT_MS)})`;
  return command.option('--timeout <duration>', description, timeoutArgument);
}

/** Shows the wait, sets the exit code, and gives the last statuses that it read. */
export async function runWait(
  client: CandorClient,
  target: WaitTarget,
  { timeout = DEFAULT_TIMEOUT_MS, json }: WaitOptions,
): Promise<DeploymentStatus[]> {
  outliveClosedOutput();
  // Whatever else may end this process, it must not look like a pass.
  process.exitCode = EXIT.noProof;
  const stream = json ? process.stderr : process.stdout;
  const progress = new Progress(stream, timeout);
  const suggest = suggester(client, target, progress);
  let result: WaitResult;
  try {
    result = await pollGate(client, target, timeout, {
      judged: (interim) => {
        progress.show(interim);
        return suggest(interim);
      },
      interrupted: (error) => progress.say('outage', oneLine(`${(error as Error).message}; trying again`)),
    });
    progress.show(result);
  } finally {
    progress.end();
  }
  const { exitCode, colour, words } = ENDINGS[result.outcome];
  const lines = ['', paint(colour, `${words} ${progress.elapsed}.`, stream), ...conclusion(result, stream)];
  stream.write(`${lines.join('\n')}\n`);
  const failed = result.outcome === 'FAILED' ? result.members.find(hasRunAndFailed)?.status : null;
  const log = failed ? await lastLogLines(client, failed.id, failed.desiredRevision) : [];
  if (log.length > 0) stream.write(`\n${log.join('\n')}\n`);
  process.exitCode = exitCode;
  return result.members.flatMap(({ status }) => status ?? []);
}

function hasRunAndFailed({ outcome, status }: WaitMember): boolean {
  return outcome === 'FAILED' && (status?.stage === 'STARTUP' || status?.stage === 'READINESS');
}

function conclusion({ outcome, members, remark }: WaitResult, stream: NodeJS.WriteStream): string[] {
  if (outcome === 'PROVEN') return [];
  const explain = ({ id, status, remark }: WaitMember): string[] =>
    remark || !status
      ? [oneLine(`${id}: ${remark}`)]
      : [`${oneLine(id)}  ${verdict(status, stream)}`, ...statusAdvice(status, stream)];
  return [
    ...(remark ? [oneLine(remark)] : []),
    ...members.filter((found) => found.outcome === outcome).flatMap(explain),
  ];
}

/** Offers near matches, once, for each name that is not there. */
function suggester(
  client: CandorClient,
  { stack }: WaitTarget,
  progress: Progress,
): (result: WaitResult) => Promise<void> {
  const asked = new Set<string>();
  return async ({ members }) => {
    const unknownIds = members.filter(({ status }) => !status).map(({ id }) => id);
    for (const name of stack !== undefined && members.length === 0 ? [stack] : unknownIds) {
      if (asked.has(name)) continue;
      asked.add(name);
      const suggestion = await didYouMean(client, stack === undefined ? 'id' : 'stack', name);
      if (suggestion) progress.say('suggestion', oneLine(suggestion.trim()));
    }
  };
}
