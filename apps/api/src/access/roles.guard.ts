import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { GraphQLResolveInfo } from 'graphql';
import { CandorError } from '#domain/errors';
import { allowedRoles } from './allow-directive.js';
import type { GraphqlContext } from './caller.js';

/** Admits a query, mutation or subscription only with one of the roles of its `@allow`. */
@Injectable()
export class RolesGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const [, , { caller }, { parentType, fieldName }] =
      context.getArgs<[unknown, unknown, GraphqlContext, GraphQLResolveInfo]>();
    const roles = allowedRoles(parentType.getFields()[fieldName]) ?? [];
    if (roles.some((role) => caller.hasRole(role))) return true;
    const wanted = roles.join(' or ').toLowerCase();
    throw new CandorError('FORBIDDEN', `${fieldName} needs the role ${wanted}`, { reason: 'ROLE' });
  }
}
