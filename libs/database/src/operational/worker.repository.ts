import { Injectable } from '@nestjs/common';
import { LessThan, MoreThan, type Repository } from 'typeorm';
import { coversDeployment } from '#domain/access/principal';
import { DAY_MS, type Instant } from '#domain/time';
import type { WorkersAlive } from '#domain/work/queue';
import { Database } from '../database.js';
import { Workers } from './worker.entity.js';

/** The work that a worker asks for. */
export type Interest = Pick<Workers, 'kind' | 'scopes' | 'within' | 'task'>;

export const interestKey = ({ kind, scopes, within, task }: Interest): string =>
  JSON.stringify([kind, within, task, scopes]);

@Injectable()
export class WorkerRepository {
  private readonly rows: Repository<Workers>;

  constructor(private readonly database: Database) {
    this.rows = database.orm.getRepository(Workers);
  }

  async noteAlive(interest: Interest, until: Instant): Promise<void> {
    await this.database.query(
      `INSERT INTO workers (interest, kind, scopes, within, task, alive_until)
     VALUES (encode(sha256(convert_to($1, 'UTF8')), 'hex'), $2, $3, $4, $5, $6)
     ON CONFLICT (interest) DO UPDATE SET alive_until = greatest(workers.alive_until, excluded.alive_until)`,
      [
        interestKey(interest),
        interest.kind,
        JSON.stringify(interest.scopes),
        interest.within,
        interest.task,
        until,
      ],
    );
  }

  async forgetOld(now: Instant): Promise<void> {
    await this.rows.delete({ aliveUntil: LessThan(now - DAY_MS) });
  }

  /** For each deployment, whether a live worker could take its work: one that serves another cluster cannot. */
  async live(now: Instant): Promise<(deploymentId: string) => WorkersAlive> {
    const alive = await this.rows.findBy({ aliveUntil: MoreThan(now) });
    return (deploymentId) => (kind, task) =>
      alive.some(
        (interest) =>
          interest.kind === kind &&
          (interest.task ?? task) === task &&
          coversDeployment(interest.scopes, deploymentId) &&
          (interest.within === null || coversDeployment([interest.within], deploymentId)),
      );
  }
}
