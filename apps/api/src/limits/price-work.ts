import {
  type DocumentNode,
  type FieldNode,
  type OperationDefinitionNode,
  valueFromASTUntyped,
} from 'graphql';
import { MAX_PAGE_SIZE } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { fieldsIn } from './measure-query.js';

/** Reads the rows of one stack or deployment, or a few ids, through an index. */
const NARROW = 1;
/** Counts or filters many rows in the database, and fetches few. */
export const COUNT = 4;
/** Searches, joins or fetches rows whose number or size no page bounds. */
const SCAN = 20;
/** Fetches a period of every deployment, and works it out in this process. */
const REPORT = 2 * SCAN;

interface Arguments {
  by?: Schema.Grouping;
  filter?: (Schema.DeploymentFilter & Pick<Schema.EventFilter, 'deploymentId' | 'correlationId'>) | null;
  order?: Schema.DeploymentOrder;
}

/** A root field's own price, and that of each field directly in it that queries the same rows again. */
type Prices = [own: number, again?: number];

const QUERIES_AGAIN = new Set(['totalCount', 'conditions', 'deployments']);

function priceOf({ filter }: Arguments, broad: number): number {
  const { ids, stack, deploymentId, correlationId, search, node } = filter ?? {};
  const fewIds = ids != null && (!Array.isArray(ids) || ids.length <= MAX_PAGE_SIZE);
  if (fewIds || (stack ?? deploymentId ?? correlationId) != null) return NARROW;
  return search || node ? SCAN : broad;
}

/** In the order of ids, and with a filter that an index serves, a page reads no more rows than it holds. */
function statusesPrices(args: Arguments): Prices {
  const { search, health, phase, ids, node, needsAttention, removed } = args.filter ?? {};
  const price = priceOf(args, COUNT);
  const followsIndex =
    args.order !== 'WORST_FIRST' &&
    !search &&
    !health &&
    !phase &&
    !ids &&
    !node &&
    !removed &&
    needsAttention == null;
  return [followsIndex ? 0 : price, price];
}

const PRICES: Record<keyof Schema.Query | '__schema' | '__type', Prices | ((args: Arguments) => Prices)> = {
  __schema: [SCAN],
  __type: [NARROW],
  applyTargets: [NARROW],
  backup: [0],
  backups: [NARROW, NARROW],
  badges: [COUNT],
  changes: (args) => [Math.max(priceOf(args, SCAN), COUNT)],
  cleanedUpRuns: [COUNT],
  clusterHealth: [COUNT, NARROW],
  clusters: [NARROW],
  deploymentDiagnostics: [SCAN],
  deploymentStatus: [0],
  deploymentStatuses: statusesPrices,
  diagnostics: [COUNT],
  driverDeployments: [SCAN, COUNT],
  drivers: [COUNT],
  environmentEdit: [SCAN],
  environments: [NARROW],
  erasure: [SCAN],
  events: (args) => [Math.max(priceOf(args, SCAN), COUNT), priceOf(args, SCAN)],
  healthGroups: (args) => [priceOf(args, args.by === 'STACK' ? SCAN : COUNT)],
  incident: [COUNT],
  incidents: (args) => [Math.max(priceOf(args, SCAN), COUNT)],
  latestRelease: [COUNT],
  manifests: [COUNT],
  mutes: [NARROW],
  phaseCounts: (args) => [priceOf(args, COUNT)],
  podStatuses: (args) => [priceOf(args, COUNT), priceOf(args, SCAN)],
  renderRevision: [REPORT],
  resourceVerdicts: [COUNT],
  retention: [SCAN],
  report: (args) => [Math.max(priceOf(args, REPORT), COUNT)],
  revision: [0],
  revisions: [0, NARROW],
  task: [0],
  tasks: [0, NARROW],
  rollbackTargets: [NARROW],
  server: [0],
  stackHealth: [NARROW, NARROW],
  stageDurations: [SCAN],
  statusHistory: [NARROW, NARROW],
  timeline: (args) => [Math.max(priceOf(args, SCAN), COUNT)],
  tokens: [COUNT],
  viewer: [0],
  webhookDeliveries: [COUNT, COUNT],
  webhooks: [NARROW],
  workQueue: [COUNT, COUNT],
};

/** A root field, and how many fields in it query its rows again. */
export interface RootField {
  node: FieldNode;
  furtherQueries: number;
}

export function rootFieldsOf(document: DocumentNode, { selectionSet }: OperationDefinitionNode): RootField[] {
  const countFurther = (node: FieldNode): number =>
    fieldsIn(document, node.selectionSet)
      .filter(({ name }) => QUERIES_AGAIN.has(name.value))
      .reduce((count, field) => count + 1 + countFurther(field), 0);
  return fieldsIn(document, selectionSet).map((node) => ({ node, furtherQueries: countFurther(node) }));
}

/** The work of a query beyond fetching its pages, which the size of its answer does not show. */
export function priceWork(roots: RootField[], variables: Record<string, unknown>): number {
  let work = 0;
  for (const { node, furtherQueries } of roots) {
    const prices = PRICES[node.name.value as keyof typeof PRICES] ?? [0];
    const [own, again = 0] = typeof prices === 'function' ? prices(argumentsOf(node, variables)) : prices;
    work += own + again * furtherQueries;
  }
  return work;
}

function argumentsOf(node: FieldNode, variables: Record<string, unknown>): Arguments {
  const given = node.arguments ?? [];
  return Object.fromEntries(
    given.map(({ name, value }) => [name.value, valueFromASTUntyped(value, variables)]),
  );
}
