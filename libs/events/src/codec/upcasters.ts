/** Turns one version of an event's data into the next. It must be pure: it runs on every read. */
export type Upcaster = (data: unknown) => unknown;

/** For each event type that has changed shape, its steps in order: 1 to 2, 2 to 3, and so on. */
export type Upcasters = ReadonlyMap<string, readonly Upcaster[]>;

/** Stored events are never rewritten. Adding a step here raises the version that new events are written with. */
export const UPCASTERS: Upcasters = new Map();

export function currentSchemaVersion(type: string, upcasters: Upcasters = UPCASTERS): number {
  return 1 + (upcasters.get(type)?.length ?? 0);
}

export function upcast(
  type: string,
  version: number,
  data: unknown,
  upcasters: Upcasters = UPCASTERS,
): unknown {
  const current = currentSchemaVersion(type, upcasters);
  if (version === current) return data;
  if (!(version >= 1 && version < current)) {
    throw new Error(`${type} has schema version ${version}, and this release reads up to ${current}`);
  }
  return (upcasters.get(type) ?? []).slice(version - 1).reduce((older, step) => step(older), data);
}
