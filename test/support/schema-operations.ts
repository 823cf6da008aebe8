import { readFileSync } from 'node:fs';
import {
  buildSchema,
  getNamedType,
  getNullableType,
  type GraphQLInputType,
  type GraphQLOutputType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
  isObjectType,
} from 'graphql';

export const loadSchema = () =>
  buildSchema(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));

const SAMPLES = { Int: 1, Float: 1, Boolean: false, DateTime: '2026-03-01T14:02:00Z', JSON: [] };

function everyField(type: GraphQLOutputType): string {
  const named = getNamedType(type);
  if (!isObjectType(named)) return '';
  return `{ ${Object.values(named.getFields())
    .map((field) => `${field.name} ${everyField(field.type)}`)
    .join(' ')} }`;
}

/** `given`, with a made-up value for each required part that it lacks. */
function complete(type: GraphQLInputType, given: unknown): unknown {
  const inner = getNullableType(type);
  if (given === undefined && !isNonNullType(type)) return undefined;
  if (isInputObjectType(inner)) return completeAll(Object.values(inner.getFields()), given as object);
  if (given !== undefined) return given;
  if (isListType(inner)) return [];
  return isEnumType(inner) ? inner.getValues()[0].value : (SAMPLES[inner.name] ?? 'sample');
}

function completeAll(parts: readonly { name: string; type: GraphQLInputType }[], given: object = {}) {
  return Object.fromEntries(parts.map(({ name, type }) => [name, complete(type, given[name])]));
}

const schema = loadSchema();

/** Every query, mutation and subscription, each as an operation that asks for all that it can give. */
export const OPERATIONS = [
  schema.getQueryType()!,
  schema.getMutationType()!,
  schema.getSubscriptionType()!,
].flatMap((root) =>
  Object.values(root.getFields()).map(({ name, args, type }) => {
    const list = (text: (arg: (typeof args)[number]) => string) =>
      args.length > 0 ? `(${args.map(text).join(', ')})` : '';
    const head = root.name.toLowerCase() + list((arg) => `$${arg.name}: ${arg.type}`);
    return {
      root: root.name,
      name,
      query: `${head} { result: ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${everyField(type)} }`,
      variables: (given?: object) => completeAll(args, given),
    };
  }),
);
