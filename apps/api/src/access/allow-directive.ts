import {
  defaultFieldResolver,
  getDirectiveValues,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import type { Role } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import type { GraphqlContext } from './caller.js';

type Field = GraphQLField<unknown, GraphqlContext>;

/** Puts each `@allow` into force. An operation without one stops the start, so that none is open by oversight. */
export function enforceRoles(schema: GraphQLSchema): void {
  const roots: unknown[] = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of Object.values<Field>(type.getFields())) {
      const roles = allowedRoles(schema, field);
      if (!roots.includes(type)) {
        if (roles) field.resolve = guard(roles, field.resolve, () => null);
        continue;
      }
      if (!roles) throw new Error(`${type.name}.${field.name} has no @allow`);
      const step = type === schema.getSubscriptionType() ? 'subscribe' : 'resolve';
      field[step] = guard(roles, field[step], () => {
        const wanted = roles.join(' or ').toLowerCase();
        throw new CandorError('FORBIDDEN', `${field.name} needs the role ${wanted}`, { reason: 'ROLE' });
      });
    }
  }
}

function allowedRoles(schema: GraphQLSchema, field: Field): Role[] | undefined {
  const allow = schema.getDirective('allow');
  if (!allow || !field.astNode) return undefined;
  return getDirectiveValues(allow, field.astNode)?.roles as Role[] | undefined;
}

function guard(
  roles: Role[],
  resolve: Field['resolve'] = defaultFieldResolver,
  refuse: () => null,
): GraphQLFieldResolver<unknown, GraphqlContext> {
  return (source, args, context, info) =>
    roles.some((role) => context.caller.hasRole(role)) ? resolve(source, args, context, info) : refuse();
}
