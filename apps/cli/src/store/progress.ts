import type { Instant } from '#domain/time';
import { isTerminal } from '../output/colour.js';
import { note } from '../output/print.js';
import { formatTime } from '../output/time.js';

const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

export type Report = (events: number, through?: Instant) => void;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** Shows how far `work` is, on standard error: in place on a terminal, and as a line now and then elsewhere. */
export async function withProgress<T>(label: string, work: (report: Report) => Promise<T>): Promise<T> {
  const terminal = isTerminal(process.stderr);
  const show = terminal ? (line: string): unknown => process.stderr.write(CLEAR_LINE + line) : note;
  let shownAt = Date.now();
  show(`${label}…`);
  try {
    return await work((events, through) => {
      if (Date.now() - shownAt < (terminal ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return;
      shownAt = Date.now();
      show(`${label}: ${counted(events, 'event')}${through ? `, up to ${formatTime(through)}` : ''}`);
    });
  } finally {
    if (terminal) show('');
  }
}
