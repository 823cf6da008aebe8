import { formatDuration } from '#domain/time';
import { paint } from '../output/colour.js';
import { oneLine } from '../output/print.js';
import { formatTable } from '../output/table.js';
import type { Bundle, Container, Diagnostics } from './fetch-diagnostics.js';

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** The bar keeps a log line from passing for one of Candor's own. */
const quoted = (lines: string[]): string[] => lines.map((line) => `${paint('dim', '|')} ${oneLine(line)}`);

export function formatDiagnostics(diagnostics: Diagnostics, bundle: Bundle): string[] {
  const { deploymentId, revision, automatic, requestedBy } = diagnostics;
  const takenAt = diagnostics.finishedAt ?? diagnostics.requestedAt;
  const why = automatic ? 'when it failed' : `for ${requestedBy}`;
  const notes = [
    ...(bundle.pods.length + bundle.podsOmitted + bundle.notes.length === 0 ? ['It has no pods.'] : []),
    ...(bundle.podsOmitted > 0 ? [`Pods left out, none worse than these: ${bundle.podsOmitted}.`] : []),
    ...(bundle.truncated ? ['Some text was cut to fit the limits of a bundle.'] : []),
    ...bundle.notes,
  ];
  const sections = [
    [paint('bold', oneLine(`${deploymentId} revision ${revision}, taken ${takenAt} ${why}`))],
    ...bundle.pods.map(formatPod),
    formatEvents(bundle.events, Date.parse(takenAt)),
    notes.map((note) => paint('dim', oneLine(note))),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

function formatPod({ name, phase, ready, node, message, containers }: Bundle['pods'][number]): string[] {
  const facts = [phase, ready ? 'ready' : 'not ready', node && `on ${node}`].filter(Boolean).join(', ');
  const colour = ready || phase === 'Succeeded' ? 'green' : 'red';
  return [
    `${paint('bold', oneLine(`Pod ${name}`))}  ${paint(colour, oneLine(facts))}`,
    ...indented([...(message ? [oneLine(message)] : []), ...containers.flatMap(formatContainer)]),
  ];
}

function formatContainer(container: Container): string[] {
  const { name, init, state, reason, exitCode, restarts, message, log, previousLog, logError } = container;
  const facts = [
    reason ? `${state} (${reason})` : state,
    exitCode !== null && `exit code ${exitCode}`,
    restarts > 0 && `${restarts} ${restarts === 1 ? 'restart' : 'restarts'}`,
  ];
  // While a container waits to start again, Kubernetes gives its last run as both logs.
  const repeated = log.join('\n') === previousLog.join('\n');
  const block = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, ...quoted(lines)] : [];
  return [
    oneLine(`${init ? 'Init container' : 'Container'} ${name}: ${facts.filter(Boolean).join(', ')}`),
    ...indented([
      ...block('Message:', message?.split('\n') ?? []),
      ...block('Log of the previous run:', repeated ? [] : previousLog),
      ...block('Log:', log),
      ...(logError ? [paint('yellow', oneLine(`A log is missing: ${logError}`))] : []),
    ]),
  ];
}

function formatEvents(events: Bundle['events'], takenAt: number): string[] {
  if (events.length === 0) return [];
  const rows = events.map(({ at, type, reason, object, count, message }) => [
    at && formatDuration(Math.max(0, Math.round((takenAt - Date.parse(at)) / 1000) * 1000)),
    type === 'Warning' ? { text: reason, colour: 'yellow' as const } : reason,
    object,
    count,
    message,
  ]);
  return [
    paint('bold', 'Events'),
    ...indented(formatTable(['AGE', 'REASON', 'OBJECT', 'COUNT', 'MESSAGE'], rows)),
  ];
}
