import type { PodView } from '#domain/status/status';

type Pod = Pick<PodView, 'name' | 'phase' | 'ready' | 'reason' | 'restarts'>;

function trouble({ phase, ready, reason, restarts }: Pod): number {
  if (phase === 'SUCCEEDED') return 0;
  if (ready !== true) return reason === null ? 3 : 4;
  return restarts > 0 || reason !== null ? 2 : 1;
}

export function worstPods(pods: Pod[], limit: number): string[] {
  return pods
    .toSorted((a, b) => trouble(b) - trouble(a) || b.restarts - a.restarts || (a.name < b.name ? -1 : 1))
    .slice(0, limit)
    .map(({ name }) => name);
}
