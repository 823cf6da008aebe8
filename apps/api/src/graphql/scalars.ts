import { GraphQLError, GraphQLScalarType, Kind, valueFromASTUntyped, visit } from 'graphql';
import { z } from 'zod';
import type { Instant } from '#domain/time';

const RFC_3339 = z.iso.datetime({ offset: true });

function parseInstant(value: unknown): Instant {
  const text = typeof value === 'string' ? value.toUpperCase() : '';
  if (RFC_3339.safeParse(text).success) return Date.parse(text);
  throw new GraphQLError('DateTime must be an RFC 3339 time with its zone, such as 2026-03-01T14:02:00Z');
}

export const SCALARS = {
  DateTime: new GraphQLScalarType<Instant, string>({
    name: 'DateTime',
    serialize: (value) => new Date(value as Instant).toISOString(),
    parseValue: parseInstant,
    parseLiteral: (node) => parseInstant(node.kind === Kind.STRING && node.value),
  }),
  JSON: new GraphQLScalarType({
    name: 'JSON',
    serialize: (value) => value,
    parseValue: (value) => value,
    parseLiteral: (node) => {
      // A compiled query fixes its literals once, so it would keep no variable that lay inside one.
      visit(node, {
        Variable: () => {
          throw new GraphQLError('A JSON literal cannot hold a variable: pass the whole value as one');
        },
      });
      return valueFromASTUntyped(node);
    },
  }),
};
