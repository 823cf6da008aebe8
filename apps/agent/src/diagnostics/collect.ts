import type { DiagnosticsBundle, KubernetesEvent, PodDiagnostics } from '#diagnostics/bundle';
import { messageOf } from '#kubernetes/client/errors';
import { concerns, describeEvent, mostTelling } from './events.js';
import { fitBundle } from './fit.js';
import { describePod } from './pods.js';
import { safeMessage } from './safe-text.js';
import type { CollectorSettings } from './settings.js';
import type { DiagnosticsSource } from './source.js';

export interface Subject {
  /** Names, worst first. */
  pods: string[];
  podsOmitted: number;
  /** Each as `Kind/name`. */
  resources: string[];
  maxBytes: number;
}

/** Whatever cannot be read becomes a note. It throws only when nothing at all could be read. */
export async function collectBundle(
  subject: Subject,
  source: DiagnosticsSource,
  settings: CollectorSettings,
): Promise<DiagnosticsBundle> {
  const notes: string[] = [];
  const noting =
    (what: string) =>
    (error: unknown): null => {
      notes.push(safeMessage(`${what} could not be read: ${messageOf(error)}`));
      return null;
    };
  const readPod = async (name: string): Promise<PodDiagnostics> => {
    const pod = await source.pod(name);
    if (!pod) throw new Error('it is gone');
    return describePod(pod, source, settings);
  };

  const [events, ...read] = await Promise.all([
    readEvents(subject, source).catch(noting('Events')),
    ...subject.pods.map((name) => readPod(name).catch(noting(`Pod/${name}`))),
  ]);
  const pods = read.filter((pod) => pod !== null);
  if (events === null && pods.length === 0) throw new Error(notes[0]);

  const kept = mostTelling(events ?? [], settings.maxEvents);
  const truncated = kept.length < (events?.length ?? 0);
  return fitBundle(
    { pods, podsOmitted: subject.podsOmitted, events: kept, truncated, notes },
    subject.maxBytes,
  );
}

async function readEvents(subject: Subject, source: DiagnosticsSource): Promise<KubernetesEvent[]> {
  const objects = new Set([...subject.resources, ...subject.pods.map((name) => `Pod/${name}`)]);
  const events: KubernetesEvent[] = [];
  for await (const event of source.events()) if (concerns(event, objects)) events.push(describeEvent(event));
  return events;
}
