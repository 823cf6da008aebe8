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
  parse,
  print,
  separateOperations,
  validate,
  visit,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import { badInput } from '#domain/errors';
import { refuseLongLists, refuseUnstorableText } from '../limits/check-variables.js';
import * as limit from '../limits/limits.js';
import { measureQuery } from '../limits/measure-query.js';
import { InvalidRequest } from './errors.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './paging.js';

export const MAX_CACHED_QUERIES = 200;

export interface GraphqlRequest {
  query: string;
  operationName?: string | null;
  variables?: Record<string, unknown> | null;
}

export interface Operation {
  /** Holds this operation alone: Mercurius compiles one operation for each text, whichever is asked for later. */
  source: string;
  document: DocumentNode;
  definition: OperationDefinitionNode;
  /** The first field, which names the operation in logs and metrics. */
  field: string;
  paged: boolean;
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

  admit({ query, operationName, variables }: GraphqlRequest, mayHoldUnstorableText = true): Operation {
    refuseOver(
      'QUERY_SIZE',
      query.length + (operationName?.length ?? 0),
      limit.MAX_QUERY_CHARACTERS,
      'characters',
    );
    const key = `${operationName?.length ?? 0} ${operationName ?? ''}${query}`;
    let operation = this.cache.get(key);
    if (!operation) this.cache.set(key, (operation = this.prepare(query, operationName || undefined)));

    refuseLongLists(variables, this.limits.batchItems);
    if (mayHoldUnstorableText) refuseUnstorableText(variables, []);
    const definitions = operation.definition.variableDefinitions ?? [];
    const values = getVariableValues(this.schema, definitions, variables ?? {}, { maxErrors: 5 });
    if (values.errors) throw new InvalidRequest(values.errors);
    if (operation.paged) {
      const rowsOf = (field: FieldNode): number => this.rowsOf(field, values.coerced);
      const { cost } = measureQuery(operation.document, operation.definition.selectionSet, rowsOf);
      refuseOver('COST', cost, this.limits.queryCost, 'values to fetch (fields times page sizes)');
    }
    return operation;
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
    visit(document, {
      StringValue: ({ value }) => refuseUnstorableText(value, ['query']),
      Field: ({ name }) => void (paged ||= this.pagedFields.has(name.value)),
    });
    const field = definition.selectionSet.selections.find((node) => node.kind === Kind.FIELD)?.name.value;
    const source = operations.length > 1 ? print(document) : query;
    return { source, document, definition, field: field ?? definition.operation, paged };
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
