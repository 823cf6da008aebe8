import { coversScopes, type Scopes } from '#domain/access/principal';
import type { SystemFact } from '#domain/audit/system-facts';
import type { ClusterFact } from '#domain/cluster/facts';
import type { Fact } from '#domain/events/envelope';
import type { BaselinePart } from '#domain/events/trims';
import type { Coverage } from '#domain/evidence/report';

export interface Order {
  scope: string;
  /** The scopes of whoever asks. Anyone can name a stack, which must not let them erase what others made for it. */
  within: Scopes;
}

export interface Reach extends Order {
  /** Those that the scope holds whole. */
  clusters: string[];
  /** Those with no member outside the scope. */
  stacks: string[];
}

export const ERASED_EVENT: SystemFact = { type: 'EventErased', data: {} };

/** Whether a token, webhook, badge, mute, environment or worker is for nothing outside the reach. It takes a row, or an event's data. */
export function isErased(thing: object, { scope, within, stacks }: Reach): boolean {
  const of = thing as { scopes?: string[]; scope?: string | null; stack?: string | null; subject?: string };
  const { scopes = [], stack = of.subject } = of;
  // A neighbour may have the same name for a stack of its own.
  const isOfStack =
    stacks.includes(stack ?? '') && coversScopes(scopes, [scope]) && coversScopes(within, scopes);
  return isOfStack || coversScopes([scope], of.scope == null ? scopes : [of.scope]);
}

export function coverageWithout({ scope }: Order, cluster: string, coverage: Coverage): Coverage {
  const stays = (namespace: string | null): boolean =>
    namespace === null || !coversScopes([scope], [`${cluster}/${namespace}`]);
  const { namespaces, unlisted } = coverage;
  return {
    ...coverage,
    namespaces: namespaces && namespaces.filter(stays),
    unlisted: unlisted.filter(({ namespace }) => stays(namespace)),
  };
}

/** A fact of a cluster or of the projector without the names in the reach. Null if it has none. */
export function withoutNames(fact: Fact, cluster: string, reach: Reach): Fact | null {
  const { type, data } = fact as ClusterFact | SystemFact | BaselinePart;
  let kept: object = data;
  if ((type === 'SnapshotCompleted' || type === 'BaselinePart') && data.coverage) {
    kept = { ...data, coverage: coverageWithout(reach, cluster, data.coverage as Coverage) };
  } else if (type === 'ProjectorStalled') {
    const others = Object.entries(data.clusters).filter(([name]) => !reach.clusters.includes(name));
    kept = { ...data, clusters: Object.fromEntries(others) };
  }
  return JSON.stringify(kept) === JSON.stringify(data) ? null : { type, data: kept };
}
