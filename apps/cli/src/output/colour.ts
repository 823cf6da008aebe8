import type { Health, Phase } from '#domain/catalogue/vocabulary';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 } as const;
export type Colour = keyof typeof CODES;

const STATE_COLOURS: Partial<Record<Phase | Health, Colour>> = {
  RUNNING: 'green',
  SUCCEEDED: 'green',
  HEALTHY: 'green',
  FAILED: 'red',
  FAILING: 'red',
  DEGRADED: 'yellow',
  PAUSED: 'yellow',
  UNKNOWN: 'magenta',
  STOPPED: 'dim',
  DELETING: 'dim',
};

/** Whether the stream is a terminal that can redraw a line. */
export const isTerminal = (stream: NodeJS.WriteStream): boolean =>
  stream.isTTY && process.env.TERM !== 'dumb';

export function paint(colour: Colour, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const wanted = FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : isTerminal(stream);
  return wanted && !NO_COLOR && text !== '' ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

export const stateColour = (state: Phase | Health): Colour => STATE_COLOURS[state] ?? 'cyan';
