import { allOf, Parameters, underPrefix, withinScopes } from '#database/parameters';
import { coversDeployment, type Scopes } from '#domain/access/principal';
import type { Health, Phase } from '#domain/catalogue/vocabulary';
import { badInput } from '#domain/errors';
import { freshnessOf, isProjectorStalled, type SourceAges } from '#domain/freshness/freshness';
import { splitDeploymentId } from '#domain/identifiers';
import { TROUBLED_PHASES, UNPROVEN_HEALTHS } from '#domain/status/attention';
import { RUN_KINDS } from '#domain/status/runs';

export interface StatusFilter {
  ids?: string[] | null;
  cluster?: string | null;
  namespace?: string | null;
  stack?: string | null;
  stacks?: string[];
  phase?: Phase[] | null;
  health?: Health[] | null;
  search?: string | null;
  needsAttention?: boolean | null;
  node?: string | null;
  /** True for those that have left the lists, in place of the others. */
  removed?: boolean | null;
}

/** Which deployments a read is about, and when. */
export interface Selection {
  filter: StatusFilter;
  scopes: Scopes;
  ages: SourceAges & { rulesVersion?: number | null };
}

/** The phases of a deployment that is well. The index `deployments_unwell` holds all others. */
const WELL_PHASES: readonly Phase[] = ['RUNNING', 'SUCCEEDED'];
const FIRST_RULES_WITH_NAMES = 4;

/** A selection as SQL over `read_models.deployments`, with the read-time rule of `present` built in. */
export class SelectionSql {
  readonly parameters = new Parameters();

  constructor(private readonly selection: Selection) {}

  clusterIsStale(): string {
    const { ages, filter } = this.selection;
    if (filter.removed) return 'false';
    const fresh = [...ages.clusters.keys()].filter((name) => !freshnessOf(ages, name).clusterStaleness);
    return `(cluster <> ALL(${this.parameters.add(fresh, 'text[]')}))`;
  }

  phase(): string {
    return `CASE WHEN ${this.isStale()} THEN 'UNKNOWN' ELSE phase END`;
  }

  health(): string {
    return `CASE WHEN ${this.clusterIsStale()} THEN 'UNKNOWN' ELSE health END`;
  }

  needsAttention(): string {
    if (this.selection.filter.removed) return 'false';
    const oneOf = (values: readonly string[]): string => `ANY(${this.parameters.add(values, 'text[]')})`;
    return `(${this.phase()} = ${oneOf(TROUBLED_PHASES)} OR (should_serve AND ${this.health()} = ${oneOf(UNPROVEN_HEALTHS)}))`;
  }

  isRun(): string {
    return `((kind = ANY(${this.parameters.add(RUN_KINDS, 'text[]')})) IS TRUE)`;
  }

  /** Whether it reads as anything but healthy, and running or succeeded. */
  isUnwell(): string {
    return `(${this.health()} <> 'HEALTHY' OR ${this.phase()} <> ALL(${this.parameters.add(WELL_PHASES, 'text[]')}))`;
  }

  /** True wherever `isUnwell` is, in a form that indexes serve. A cluster with no row has never reported, so nothing in it is stored as well. */
  mayBeUnwell(): string {
    const { ages, filter } = this.selection;
    if (filter.removed || isProjectorStalled(ages)) return 'true';
    const stale = [...ages.clusters.keys()].filter((name) => freshnessOf(ages, name).clusterStaleness);
    return [
      `health <> 'HEALTHY' OR phase NOT IN ('${WELL_PHASES.join("', '")}')`,
      `valid_until < ${this.parameters.add(ages.now, 'bigint')}`,
      ...stale.map((name) => underPrefix('id', name, this.parameters)),
    ]
      .map((condition) => `(${condition})`)
      .join(' OR ');
  }

  where(): string {
    const { filter } = this.selection;
    const search = this.search();
    const onlyUnwell =
      filter.needsAttention === true ||
      filter.phase?.every((phase) => !WELL_PHASES.includes(phase)) ||
      filter.health?.every((health) => health !== 'HEALTHY');
    return allOf([
      ...this.byName(),
      search && `id IN (SELECT id FROM ${this.names()} n WHERE ${search})`,
      filter.needsAttention != null && `${filter.needsAttention ? '' : 'NOT '}${this.needsAttention()}`,
      filter.phase && this.phaseIn(filter.phase),
      filter.health && `${this.health()} = ANY(${this.parameters.add(filter.health, 'text[]')})`,
      onlyUnwell && this.mayBeUnwell(),
    ]);
  }

  /** The selection as a `FROM` item with `id` and `stack`. Where no state matters, it reads only the narrow table. */
  members(): string {
    const { phase, health, needsAttention } = this.selection.filter;
    return (phase ?? health ?? needsAttention) == null
      ? `(SELECT id, stack FROM ${this.names()} n WHERE ${allOf([...this.byName(), this.search()])})`
      : `(SELECT id, stack FROM read_models.deployments WHERE ${this.where()})`;
  }

  /** During an upgrade, the projector of an earlier release does not fill the table. */
  private names(): string {
    return (this.selection.ages.rulesVersion ?? Infinity) >= FIRST_RULES_WITH_NAMES
      ? '(SELECT deployment_id AS id, * FROM read_models.names)'
      : `(SELECT *, lower(id || ' ' || stack) AS searched FROM read_models.deployments)`;
  }

  private search(): string {
    return wordsOfSearch(this.selection.filter)
      .map((word) => `searched LIKE ${this.parameters.add(`%${word.replace(/[\\%_]/g, '\\$&')}%`, 'text')}`)
      .join(' AND ');
  }

  private byName(): (string | false | null | undefined)[] {
    const { filter, scopes } = this.selection;
    const text = (value: string): string => this.parameters.add(value, 'text');
    return [
      filter.removed ? 'removed' : 'NOT removed',
      withinScopes('id', scopes, this.parameters),
      inNamespacesOf(scopes, this.parameters),
      filter.ids && `id = ANY(${this.parameters.add(filter.ids, 'text[]')})`,
      filter.cluster != null &&
        `cluster = ${text(filter.cluster)} AND ${underPrefix('id', filter.cluster, this.parameters)}`,
      filter.namespace != null && `namespace = ${text(filter.namespace)}`,
      filter.stack != null && `stack = ${text(filter.stack)}`,
      filter.stacks && `stack = ANY(${this.parameters.add(filter.stacks, 'text[]')})`,
      filter.node != null &&
        `id IN (SELECT deployment_id FROM read_models.pods WHERE node = ${text(filter.node)})`,
    ];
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
    const { ages, filter } = this.selection;
    if (filter.removed) return 'false';
    if (isProjectorStalled(ages)) return 'true';
    const now = this.parameters.add(ages.now, 'bigint');
    return `((needs_cluster AND ${this.clusterIsStale()}) OR (valid_until < ${now}) IS TRUE)`;
  }
}

/** No index of ids serves a scope with a star in its cluster, but that of namespaces does. Null where that would add nothing. */
export function inNamespacesOf(scopes: Scopes, parameters: Parameters): string | null {
  const namespaces = scopes.map((scope) => scope.split('/')[1] ?? '*');
  if (!scopes.some(hasClusterPattern) || namespaces.includes('*')) return null;
  const text = (value: string): string => parameters.add(value, 'text');
  return namespaces
    .map((name) =>
      name.endsWith('*')
        ? `namespace BETWEEN ${text(name.slice(0, -1))} AND ${text(name.replace('*', '~'))}`
        : `namespace = ${text(name)}`,
    )
    .join(' OR ');
}

export const hasClusterPattern = (scope: string): boolean => /^[^/]*\*/.test(scope);

const MAX_SEARCH_WORDS = 8;

/** Lists print `prod / shop`, so spaces around a slash mean nothing. */
function wordsOfSearch({ search }: StatusFilter): string[] {
  const words = (search ?? '')
    .toLowerCase()
    .split('/')
    .map((part) => part.trim())
    .join('/')
    .split(/\s+/)
    .filter(Boolean);
  if (words.length > MAX_SEARCH_WORDS) throw badInput('search', `may have at most ${MAX_SEARCH_WORDS} words`);
  return words;
}

/** The parts of a selection that do not depend on phase or health, as a test of one deployment at hand. */
export function selector({
  filter,
  scopes,
}: Omit<Selection, 'ages'>): (deployment: { id: string; stack: string }) => boolean {
  const ids = filter.ids && new Set(filter.ids);
  const words = wordsOfSearch(filter);
  return ({ id, stack }) => {
    const { cluster, namespace } = splitDeploymentId(id);
    return (
      coversDeployment(scopes, id) &&
      (ids?.has(id) ?? true) &&
      (filter.cluster ?? cluster) === cluster &&
      (filter.namespace ?? namespace) === namespace &&
      (filter.stack ?? stack) === stack &&
      words.every((word) => id.toLowerCase().includes(word) || stack.toLowerCase().includes(word))
    );
  };
}

export function admits(
  filter: StatusFilter,
  { phase, health, needsAttention }: { phase: Phase; health: Health; needsAttention: boolean },
): boolean {
  const attends = needsAttention === (filter.needsAttention ?? needsAttention);
  return attends && (filter.phase?.includes(phase) ?? true) && (filter.health?.includes(health) ?? true);
}
