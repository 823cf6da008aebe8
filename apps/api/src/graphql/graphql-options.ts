import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MercuriusDriver, type MercuriusDriverConfig } from '@nestjs/mercurius';
import { defaultFieldResolver, GraphQLError, type GraphQLSchema, isEnumType, isObjectType } from 'graphql';
import { PACKAGE_ROOT } from '#config/version';
import { applyAllowDirective } from '../access/allow-directive.js';
import { MAX_CACHED_QUERIES } from './admission.js';
import { SCALARS } from './scalars.js';

/** A query that is sent once or twice is not worth compiling. */
const COMPILE_AFTER_USES = 2;

export function graphqlOptions(): MercuriusDriverConfig {
  return {
    driver: MercuriusDriver,
    typeDefs: readFileSync(join(PACKAGE_ROOT, 'schema.graphql'), 'utf8'),
    resolvers: SCALARS,
    transformSchema: (schema) => {
      resolveConnections(schema);
      listEnumValuesInRefusals(schema);
      applyAllowDirective(schema);
      return schema;
    },
    routes: false,
    jit: COMPILE_AFTER_USES,
    cache: MAX_CACHED_QUERIES,
    // The transports present errors, and need their causes to do so.
    errorFormatter: (execution) => ({ statusCode: 200, response: execution }),
  };
}

/** GraphQL's own refusal looks for a similar name, which takes seconds for a value of some megabytes. */
function listEnumValuesInRefusals(schema: GraphQLSchema): void {
  for (const type of Object.values(schema.getTypeMap()).filter(isEnumType)) {
    if (type.name.startsWith('__')) continue;
    const names = type.getValues().map(({ name }) => name);
    const parse = type.parseValue.bind(type);
    type.parseValue = (value): unknown => {
      if (typeof value === 'string' && names.includes(value)) return parse(value);
      throw new GraphQLError(`${type.name} must be one of ${names.join(', ')}`);
    };
  }
}

/** A compiled query reads a field that has no resolver as plain data, and a connection's fields may be functions. */
function resolveConnections(schema: GraphQLSchema): void {
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    const fields = type.getFields();
    if (fields.totalCount) for (const field of Object.values(fields)) field.resolve ??= defaultFieldResolver;
  }
}
