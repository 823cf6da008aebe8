import { Injectable } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { Database } from '#database/database';
import { touchesCluster, type Scopes } from '#domain/access/principal';
import { badInput, CandorError } from '#domain/errors';
import { splitDeploymentId } from '#domain/identifiers';
import { Environment } from './environment.entity.js';

@Injectable()
export class EnvironmentRepository {
  private readonly rows: Repository<Environment>;

  constructor(database: Database) {
    this.rows = database.orm.getRepository(Environment);
  }

  /** Those in which the scopes could hold a deployment, oldest first. */
  async list(scopes: Scopes): Promise<Environment[]> {
    return within(scopes, await this.rows.find({ order: { createdAt: 'ASC', id: 'ASC' } }));
  }

  /** By its name or its id. */
  async named(reference: string, scopes: Scopes, field: string): Promise<Environment> {
    const found = within(
      scopes,
      await this.rows.find({ where: [{ name: reference }, { id: reference }], order: { id: 'ASC' } }),
    );
    if (found.length > 1)
      throw badInput(
        field,
        `several environments have that name. Give one of ${found.map(({ id }) => id).join(', ')}`,
      );
    if (found[0]) return found[0];
    throw new CandorError(
      'NOT_FOUND',
      `${field}: there is no environment ${JSON.stringify(reference.slice(0, 130))}`,
      { field },
    );
  }

  /** It takes the id of a deployment, or of the environment itself. */
  at(id: string): Promise<Environment | null> {
    const { cluster, namespace } = splitDeploymentId(id);
    return this.rows.findOneBy({ id: `${cluster}/${namespace}` });
  }

  /** False if there is one at that place already. */
  async insert(environment: Environment): Promise<boolean> {
    const values = { ...environment, parameters: environment.parameters as object };
    const inserted = await this.rows
      .createQueryBuilder()
      .insert()
      .values(values)
      .orIgnore()
      .returning('id')
      .execute();
    return (inserted.raw as unknown[]).length === 1;
  }

  /** False if it has been edited or removed since it was read. */
  async update({ id, createdAt, edits, parameters, rollBackOnFailure }: Environment): Promise<boolean> {
    const changes = { parameters: parameters as object, rollBackOnFailure, edits: edits + 1 };
    return (await this.rows.update({ id, createdAt, edits }, changes)).affected === 1;
  }

  async remove(id: string): Promise<void> {
    await this.rows.delete({ id });
  }
}

function within(scopes: Scopes, environments: Environment[]): Environment[] {
  return environments.filter(({ id }) => {
    const { cluster, namespace } = splitDeploymentId(id);
    return touchesCluster(scopes, cluster, namespace);
  });
}
