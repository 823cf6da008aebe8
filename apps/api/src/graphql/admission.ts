import {
  type DocumentNode,
  type FieldNode,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  type GraphQLSchema,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  OperationTypeNode,
  parse,
  print,
  separateOperations,
  validate,
  valueFromASTUntyped,
  visit,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Share } from '#database/connection/shares';
import { badInput } from '#domain/errors';
import { InvalidRequest } from '#host/http/errors';
import { checkValues, refuseUnstorableText } from '../limits/check-variables.js';
import * as limit from '../limits/limits.js';
import { measureQuery } from '../limits/measure-query.js';
import { type MemoryClaim, PARSED_BYTES } from '../limits/memory-shares.js';
import { COUNT, priceWork, type RootField, rootFieldsOf } from '../limits/price-work.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './paging.js';

export const MAX_CACHED_QUERIES = 200;
/** An answer that may hold more values than this takes the event loop about as long as a scan. */
const SCAN_COST = 10_000;
/** A confirmation must never wait behind a backlog, and one loop serves the claims of all tokens. */
const OUTSIDE_SHARES = new Set(['confirmView', 'claimWork']);

export interface GraphqlRequest {
  query: string;
  operationName?: string | null;
  variables?: Record<string, unknown> | null;
  /** False when the request is known to hold no text that cannot be stored. */
  suspectText?: boolean;
}

interface Operation {
  /** Holds this operation alone: Mercurius compiles one operation for each text, whichever is asked for later. */
  source: string;
  document: DocumentNode;
  definition: OperationDefinitionNode;
  /** The first field, which names the operation in logs and metrics. */
  field: string;
  paged: boolean;
  roots: RootField[];
  /** How often the operation uses each variable after the first time. */
  repeats: Map<string, number>;
}

export interface Admitted extends Pick<Operation, 'source' | 'document' | 'definition' | 'field'> {
  /** Which of its token's shares of the database it runs in. */
  kind: Share['kind'] | null;
}

/** The one door for operations, over HTTP and WebSocket alike: nothing runs that is invalid or over a limit. */
export class Admission {
  private readonly cache = new LRUCache<string, Operation>({ max: MAX_CACHED_QUERIES });
  private readonly pagedFields: Set<string>;

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly limits: limit.Limits,
  ) {
    const types = Object.values(schema.getTypeMap()).filter(isObjectType);
    const fields = types.flatMap((type) => Object.values(type.getFields()));
    const paged = fields.filter(({ args }) => args.some(({ name }) => name === 'first'));
    this.pagedFields = new Set(paged.map(({ name }) => name));
  }

  admit(
    { query, operationName, variables, suspectText = true }: GraphqlRequest,
    memory?: MemoryClaim,
  ): Admitted {
    refuseOver(
      'QUERY_SIZE',
      query.length + (operationName?.length ?? 0),
      limit.MAX_QUERY_CHARACTERS,
      'characters',
    );
    const key = `${operationName?.length ?? 0} ${operationName ?? ''}${query}`;
    let operation = this.cache.get(key);
    if (!operation) {
      memory?.add(query.length * PARSED_BYTES);
      this.cache.set(key, (operation = this.prepare(query, operationName || undefined)));
    }
    const { source, document, definition, field } = operation;

    checkValues(variables, this.limits.batchItems, suspectText);
    const definitions = definition.variableDefinitions ?? [];
    const values = getVariableValues(this.schema, definitions, variables ?? {}, { maxErrors: 1 });
    if (values.errors) throw new InvalidRequest(values.errors.slice(0, 1));
    const repeated = repeatedCharacters(operation, values.coerced);
    refuseOver('QUERY_SIZE', repeated, limit.MAX_REPEATED_CHARACTERS, 'characters in repeated variables');
    memory?.add(repeated);
    return { source, document, definition, field, kind: this.charge(operation, values.coerced) };
  }

  private charge(operation: Operation, variables: Record<string, unknown>): Admitted['kind'] {
    const { document, definition, paged, roots, field } = operation;
    if (definition.operation === OperationTypeNode.MUTATION)
      return roots.length === 1 && OUTSIDE_SHARES.has(field) ? null : 'write';
    // A subscription queries only when a silence makes it read all of its deployments again.
    if (definition.operation === OperationTypeNode.SUBSCRIPTION) return 'scan';

    const rowsOf = (node: FieldNode): number => this.rowsOf(node, variables);
    const cost = paged ? measureQuery(document, definition.selectionSet, rowsOf).cost : 0;
    refuseOver('COST', cost, this.limits.queryCost, 'values to fetch (fields times page sizes)');
    const work = priceWork(roots, variables);
    refuseOver('COST', work, this.limits.queryWork, 'units of work (counts, roll-ups and searches)');
    return work >= COUNT || cost > SCAN_COST ? 'scan' : 'read';
  }

  private prepare(query: string, operationName: string | undefined): Operation {
    const whole = parseQuery(query);
    const definition = getOperationAST(whole, operationName);
    if (!definition) throw badInput('operationName', "must name one of the query's operations");
    refuseOversized(whole);
    const errors = validate(this.schema, whole, undefined, { maxErrors: 10 });
    if (errors.length > 0) throw new InvalidRequest(errors);

    const operations = Object.values(separateOperations(whole));
    const document = operations.find(({ definitions }) => definitions.includes(definition)) ?? whole;
    let paged = false;
    const repeats = new Map<string, number>();
    visit(document, {
      Argument: ({ name, value }) => {
        checkValues({ [name.value]: valueFromASTUntyped(value) }, this.limits.batchItems, false);
        visit(value, {
          Variable: ({ name }) => void repeats.set(name.value, (repeats.get(name.value) ?? -1) + 1),
        });
      },
      StringValue: ({ value }) => refuseUnstorableText(value, ['query']),
      Field: ({ name }) => void (paged ||= this.pagedFields.has(name.value)),
    });
    const field = definition.selectionSet.selections.find((node) => node.kind === Kind.FIELD)?.name.value;
    const source = operations.length > 1 ? print(document) : query;
    const roots = rootFieldsOf(document, definition);
    return { source, document, definition, field: field ?? definition.operation, paged, roots, repeats };
  }

  private rowsOf(field: FieldNode, variables: Record<string, unknown>): number {
    if (!this.pagedFields.has(field.name.value)) return 1;
    const node = field.arguments?.find(({ name }) => name.value === 'first')?.value;
    const literal = node?.kind === Kind.INT ? Number(node.value) : undefined;
    const first = node?.kind === Kind.VARIABLE ? variables[node.name.value] : literal;
    // A size out of range is left for the resolver, whose refusal names it.
    return typeof first === 'number' ? Math.min(Math.max(first, 1), MAX_PAGE_SIZE) : DEFAULT_PAGE_SIZE;
  }
}

/** Each use of a variable is worked on anew, so a short query could multiply a large body. */
function repeatedCharacters({ repeats }: Operation, variables: Record<string, unknown>): number {
  let characters = 0;
  for (const [name, times] of repeats)
    if (times > 0) characters += times * JSON.stringify(variables[name] ?? null).length;
  return characters;
}

function parseQuery(query: string): DocumentNode {
  try {
    return parse(query, { maxTokens: limit.MAX_QUERY_TOKENS });
  } catch (error) {
    if (error instanceof GraphQLError && !error.message.includes('Parsing aborted'))
      throw new InvalidRequest([error]);
    const message = `The query has over ${limit.MAX_QUERY_TOKENS} tokens; pass large values as variables`;
    throw limit.limitExceeded('QUERY_SIZE', message);
  }
}

/** Every definition, used or not, since validation works through them all. */
function refuseOversized(document: DocumentNode): void {
  for (const definition of document.definitions) {
    if (!('selectionSet' in definition)) continue;
    const size = measureQuery(document, definition.selectionSet, () => 1);
    refuseOver('DEPTH', size.depth, limit.MAX_QUERY_DEPTH, 'levels');
    refuseOver('ALIASES', size.aliases, limit.MAX_QUERY_ALIASES, 'aliases and repeated fields');
    refuseOver('QUERY_SIZE', size.fields, limit.MAX_QUERY_FIELDS, 'fields');
  }
}

function refuseOver(reason: string, amount: number, most: number, unit: string): void {
  if (amount > most)
    throw limit.limitExceeded(reason, `The query has ${amount} ${unit}, and the limit is ${most}`);
}
