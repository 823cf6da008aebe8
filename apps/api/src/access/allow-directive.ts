import {
  defaultFieldResolver,
  getDirectiveValues,
  type GraphQLField,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import type { Role } from '#domain/access/principal';
import type { GraphqlContext } from './caller.js';

type Field = GraphQLField<unknown, GraphqlContext>;

export const allowedRoles = (field: Field | undefined): Role[] | undefined =>
  field?.extensions.roles as Role[] | undefined;

/**
 * Notes each operation's `@allow` for the guard. One without it stops the start, so that none is open by oversight.
 * Any other field with `@allow` reads null for a caller who lacks the role.
 */
export function applyAllowDirective(schema: GraphQLSchema): void {
  const roots: unknown[] = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  const allow = schema.getDirective('allow');
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of Object.values<Field>(type.getFields())) {
      const roles = (allow && field.astNode && getDirectiveValues(allow, field.astNode)?.roles) as
        Role[] | undefined;
      if (roots.includes(type)) {
        if (!roles) throw new Error(`${type.name}.${field.name} has no @allow`);
        field.extensions = { ...field.extensions, roles };
      } else if (roles) {
        const { resolve = defaultFieldResolver } = field;
        field.resolve = (source, args, context, info) =>
          roles.some((role) => context.caller.hasRole(role)) ? resolve(source, args, context, info) : null;
      }
    }
  }
}
