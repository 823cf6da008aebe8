import type { CoreV1Event } from '@kubernetes/client-node';
import type { KubernetesEvent } from '#diagnostics/bundle';
import { safeMessage } from './safe-text.js';

/** The scheduler and other newer reporters leave `lastTimestamp` and `count` null. */
export function timeOf(event: CoreV1Event): number | null {
  const written =
    event.series?.lastObservedTime ??
    event.lastTimestamp ??
    event.eventTime ??
    event.metadata?.creationTimestamp;
  const at = written ? new Date(written).getTime() : NaN;
  return Number.isNaN(at) ? null : at;
}

/** `objects` are `Kind/name`. A refused pod is reported on the ReplicaSet or Job between it and its workload. */
export function concerns(
  { involvedObject: { kind, name = '' } }: CoreV1Event,
  objects: Set<string>,
): boolean {
  const parent = name.replace(/-[a-z0-9]+$/, '');
  if (objects.has(`${kind}/${name}`)) return true;
  if (kind === 'ReplicaSet') return objects.has(`Deployment/${parent}`) || objects.has(`Rollout/${parent}`);
  if (kind === 'HorizontalPodAutoscaler') return objects.has(`Deployment/${name}`);
  return kind === 'Job' && objects.has(`CronJob/${parent}`);
}

export function describeEvent(event: CoreV1Event): KubernetesEvent {
  return {
    at: timeOf(event),
    type: safeMessage(event.type ?? 'Normal'),
    reason: safeMessage(event.reason ?? ''),
    object: `${event.involvedObject.kind}/${event.involvedObject.name}`,
    message: safeMessage(event.message ?? ''),
    count: event.series?.count ?? event.count ?? 1,
  };
}

/** Keeps warnings before others and the new before the old. The result is oldest first. */
export function mostTelling(events: KubernetesEvent[], limit: number): KubernetesEvent[] {
  const byTime = (a: KubernetesEvent, b: KubernetesEvent): number => (a.at ?? 0) - (b.at ?? 0);
  return events
    .toSorted((a, b) => Number(a.type === 'Warning') - Number(b.type === 'Warning') || byTime(a, b))
    .slice(Math.max(0, events.length - limit))
    .sort(byTime);
}
