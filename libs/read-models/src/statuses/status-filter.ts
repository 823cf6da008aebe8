import { allOf, Parameters, underPrefix, withinScopes } from '#database/parameters';
import { coversDeployment, type Scopes } from '#domain/access/principal';
import type { Health, Phase } from '#domain/catalogue/vocabulary';
import { freshnessOf, isProjectorStalled, type SourceAges } from '#domain/freshness/freshness';
import { splitDeploymentId } from '#domain/identifiers';

export interface StatusFilter {
  ids?: string[] | null;
  cluster?: string | null;
  namespace?: string | null;
  stack?: string | null;
  phase?: Phase[] | null;
  health?: Health[] | null;
  search?: string | null;
}

/** Which deployments a read is about, and when. */
export interface Selection {
  filter: StatusFilter;
  scopes: Scopes;
  ages: SourceAges;
}

/** A selection as SQL over `read_models.deployments`, with the read-time rule of `present` built in. */
export class SelectionSql {
  readonly parameters = new Parameters();

  constructor(private readonly selection: Selection) {}

  clusterIsStale(): string {
    const { ages } = this.selection;
    const fresh = [...ages.clusters.keys()].filter((name) => !freshnessOf(ages, name).clusterStaleness);
    return `(cluster <> ALL(${this.parameters.add(fresh, 'text[]')}))`;
  }

  phase(): string {
    return `CASE WHEN ${this.isStale()} THEN 'UNKNOWN' ELSE phase END`;
  }

  health(): string {
    return `CASE WHEN ${this.clusterIsStale()} THEN 'UNKNOWN' ELSE health END`;
  }

  where(): string {
    const { filter, scopes } = this.selection;
    const text = (value: string): string => this.parameters.add(value, 'text');
    const search = filter.search ? text(filter.search.toLowerCase()) : null;
    return allOf([
      'NOT removed',
      withinScopes('id', scopes, this.parameters),
      filter.ids && `id = ANY(${this.parameters.add(filter.ids, 'text[]')})`,
      filter.cluster != null &&
        `cluster = ${text(filter.cluster)} AND ${underPrefix('id', filter.cluster, this.parameters)}`,
      filter.namespace != null && `namespace = ${text(filter.namespace)}`,
      filter.stack != null && `stack = ${text(filter.stack)}`,
      search && `strpos(lower(id), ${search}) > 0 OR strpos(lower(stack), ${search}) > 0`,
      filter.phase && this.phaseIn(filter.phase),
      filter.health && `${this.health()} = ANY(${this.parameters.add(filter.health, 'text[]')})`,
    ]);
  }

  /** Kept out of a CASE, and with a plain `=` for one phase, so that the index gives rows in order. */
  private phaseIn(phases: Phase[]): string {
    const stored =
      phases.length === 1
        ? `phase = ${this.parameters.add(phases[0], 'text')}`
        : `phase = ANY(${this.parameters.add(phases, 'text[]')})`;
    return phases.includes('UNKNOWN')
      ? `${stored} OR ${this.isStale()}`
      : `${stored} AND NOT ${this.isStale()}`;
  }

  private isStale(): string {
    const { ages } = this.selection;
    if (isProjectorStalled(ages)) return 'true';
    const now = this.parameters.add(ages.now, 'bigint');
    return `((needs_cluster AND ${this.clusterIsStale()}) OR (valid_until < ${now}) IS TRUE)`;
  }
}

/** The parts of a selection that do not depend on phase or health, as a test of one deployment at hand. */
export function selector({
  filter,
  scopes,
}: Omit<Selection, 'ages'>): (deployment: { id: string; stack: string }) => boolean {
  const ids = filter.ids && new Set(filter.ids);
  const search = filter.search?.toLowerCase() ?? '';
  return ({ id, stack }) => {
    const { cluster, namespace } = splitDeploymentId(id);
    return (
      coversDeployment(scopes, id) &&
      (ids?.has(id) ?? true) &&
      (filter.cluster ?? cluster) === cluster &&
      (filter.namespace ?? namespace) === namespace &&
      (filter.stack ?? stack) === stack &&
      (id.toLowerCase().includes(search) || stack.toLowerCase().includes(search))
    );
  };
}

export function admits(filter: StatusFilter, { phase, health }: { phase: Phase; health: Health }): boolean {
  return (filter.phase?.includes(phase) ?? true) && (filter.health?.includes(health) ?? true);
}
