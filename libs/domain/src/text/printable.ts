/* eslint-disable no-control-regex -- control characters are what this file is about */
const TERMINAL_ESCAPES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[@-_]/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that is safe for a terminal and for `jsonb`. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replace(TERMINAL_ESCAPES, '').replace(CONTROLS, '').toWellFormed();
}

/** Cuts text to a length, and never through a surrogate pair. */
export function truncate(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
