import { badInput } from '#domain/errors';
import type { ApiResource } from '../client/discovery.js';
import { apiVersionOf, WATCHED_KINDS, type WatchedKind } from '../kinds.js';

export interface WantedKind {
  group: string;
  /** The kind; for an extra one, its plural or kind as it was configured. */
  name: string;
  /** Known in advance for what every cluster serves. The rest is discovered. */
  resource: ApiResource | null;
  /** Having no such kind is normal, and no blind spot. */
  optional: boolean;
  /** Null stands for all namespaces. */
  namespaces: (string | null)[];
  fieldSelector?: string;
}

const EXTRA_KIND = /^([A-Za-z][A-Za-z0-9]*)(?:\.([a-z0-9]+(?:[.-][a-z0-9]+)*))?$/;

export function wantedKinds(namespaces: string[] | null, extraKinds: string[]): WantedKind[] {
  const covered = namespaces ?? [null];
  const extras = [...new Set(extraKinds)].map((text) => extraKind(text, covered));
  return [...WATCHED_KINDS.map((kind) => builtInKind(kind, covered)), ...extras.filter(isNotBuiltIn)];
}

function builtInKind(watched: WatchedKind, covered: (string | null)[]): WantedKind {
  const { kind, group, plural, optional, namespace, fieldSelector } = watched;
  const namespaced = watched.scope === 'Namespaced';
  return {
    group,
    name: kind,
    resource: optional ? null : { apiVersion: apiVersionOf(watched), kind, plural, namespaced },
    optional,
    namespaces: namespaced && !namespace ? covered : [namespace ?? null],
    fieldSelector,
  };
}

function extraKind(text: string, namespaces: (string | null)[]): WantedKind {
  const [, name, group = ''] = EXTRA_KIND.exec(text) ?? [];
  if (name) return { group, name, resource: null, optional: false, namespaces };
  throw badInput(
    '--kind',
    `${JSON.stringify(text)} is not of the form plural.group, such as kafkas.kafka.strimzi.io`,
  );
}

function isNotBuiltIn({ group, name }: WantedKind): boolean {
  const names = WATCHED_KINDS.filter((each) => each.group === group).flatMap((each) => [
    each.kind,
    each.plural,
  ]);
  return !names.some((each) => each.toLowerCase() === name.toLowerCase());
}
