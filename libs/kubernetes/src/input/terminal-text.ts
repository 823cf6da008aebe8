import { placeOf, unreadable } from './limits.js';

const USE_JSON = 'Run kubectl get with -o json or -o yaml.';

// eslint-disable-next-line no-control-regex -- colour codes begin with the escape character
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

/** kubectl's warnings and log lines, a pasted command line, and a Markdown fence. None can start a line of an object. */
const NOISE_LINE = /^(warning:|[IWE]\d{4} \d\d:|Flag --|[$>] kubectl |```).*/gim;

const WRONG_OUTPUTS: [pattern: RegExp, problem: string][] = [
  [/^(NAMESPACE|NAME|LAST SEEN)[ \t]+[A-Z]{3}/m, `this is a table from plain kubectl get. ${USE_JSON}`],
  [/^Name: {2,}\S/m, `this is the output of kubectl describe. ${USE_JSON}`],
  [
    /^(Error from server|error: |Unable to connect to the server|The connection to the server)/m,
    'kubectl reported an error here, so objects may be missing. Fix that error, or remove the line.',
  ],
];

/** Blanks what a terminal adds around kubectl's output, keeping the line numbers, and refuses its other formats. */
export function withoutTerminalText(text: string): string {
  const cleaned = text.replace(COLOUR_CODE, '').replace(NOISE_LINE, '');
  for (const [pattern, problem] of WRONG_OUTPUTS) {
    const offset = cleaned.search(pattern);
    if (offset >= 0) throw unreadable(`${placeOf(cleaned, offset)}: ${problem}`);
  }
  if (/^\s*No resources found/.test(cleaned))
    throw unreadable('kubectl found no resources. Check the namespace.');
  return cleaned;
}
