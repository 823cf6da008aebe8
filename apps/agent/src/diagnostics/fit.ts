import type { DiagnosticsBundle, PodDiagnostics } from '#diagnostics/bundle';
import { mostTelling } from './events.js';

const EVENTS_WORTH_A_POD = 10;
const LINES_WORTH_EVENTS = 5;

/** Cuts the bundle in place until it fits. The end of the worst pod's log is the last text to go. */
export function fitBundle(bundle: DiagnosticsBundle, maxBytes: number): DiagnosticsBundle {
  const cuts = [
    () =>
      bundle.pods
        .slice(1)
        .reverse()
        .some((pod) => halveLogs(pod, 0)),
    () => halveEvents(bundle, EVENTS_WORTH_A_POD),
    () => dropPod(bundle, 1),
    () => bundle.pods.some((pod) => halveLogs(pod, LINES_WORTH_EVENTS)),
    () => halveEvents(bundle, 0),
    () => bundle.pods.some((pod) => halveLogs(pod, 0)),
    () => dropPod(bundle, 0),
    () => bundle.notes.pop() !== undefined,
  ];
  for (const cut of cuts) {
    while (Buffer.byteLength(JSON.stringify(bundle)) > maxBytes && cut()) bundle.truncated = true;
  }
  return bundle;
}

/** Like every cut, it gives false when there is nothing left for it to take. */
function halveLogs({ containers }: PodDiagnostics, keep: number): boolean {
  const logs = containers.flatMap(({ log, previousLog }) => [log, previousLog]);
  const longest = Math.max(0, ...logs.map((lines) => lines.length));
  if (longest <= keep) return false;
  for (const lines of logs) lines.splice(0, lines.length - Math.max(keep, Math.floor(longest / 2)));
  return true;
}

function halveEvents(bundle: DiagnosticsBundle, keep: number): boolean {
  if (bundle.events.length <= keep) return false;
  bundle.events = mostTelling(bundle.events, Math.max(keep, Math.floor(bundle.events.length / 2)));
  return true;
}

function dropPod(bundle: DiagnosticsBundle, keep: number): boolean {
  if (bundle.pods.length <= keep) return false;
  bundle.pods.pop();
  bundle.podsOmitted += 1;
  return true;
}
