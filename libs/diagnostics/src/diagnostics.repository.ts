import { Injectable } from '@nestjs/common';
import { IsNull, LessThanOrEqual, MoreThan, MoreThanOrEqual, Not, type Repository } from 'typeorm';
import { Database } from '#database/database';
import type { Instant } from '#domain/time';
import { DiagnosticsRow } from './diagnostics.entity.js';

/** Notified when a request is queued. */
export const DIAGNOSTICS_CHANNEL = 'diagnostics';

const MAX_LISTED = 50;

export type RequestKey = Pick<DiagnosticsRow, 'id' | 'deploymentId'>;

@Injectable()
export class DiagnosticsRepository {
  private readonly rows: Repository<DiagnosticsRow>;

  constructor(private readonly database: Database) {
    this.rows = database.orm.getRepository(DiagnosticsRow);
  }

  async insert(row: DiagnosticsRow): Promise<void> {
    await this.rows.insert(row);
    this.database.notify(DIAGNOSTICS_CHANNEL);
  }

  find(id: string, now: Instant): Promise<DiagnosticsRow | null> {
    return this.rows.findOneBy({ id, expiresAt: MoreThan(now) });
  }

  list(deploymentId: string, revision: number | null, now: Instant): Promise<DiagnosticsRow[]> {
    return this.rows.find({
      where: { deploymentId, ...(revision !== null && { revision }), expiresAt: MoreThan(now) },
      order: { requestedAt: 'DESC', id: 'ASC' },
      take: MAX_LISTED,
    });
  }

  /** A person who is waiting goes before an automatic request. */
  async claim(cluster: string, now: Instant): Promise<RequestKey | null> {
    const [claimed] = await this.database.query<RequestKey>(
      `UPDATE diagnostics SET state = 'CLAIMED' WHERE id = (
         SELECT id FROM diagnostics
         WHERE cluster = $1 AND finished_at IS NULL AND answer_by > $2 AND state = 'PENDING'
         ORDER BY automatic, requested_at LIMIT 1 FOR UPDATE SKIP LOCKED
       ) RETURNING id, deployment_id AS "deploymentId"`,
      [cluster, now],
    );
    return claimed ?? null;
  }

  /** False when the request is no longer waiting for its result. */
  async finish(
    id: string,
    { state, bundle, error }: Pick<DiagnosticsRow, 'state' | 'bundle' | 'error'>,
    now: Instant,
  ): Promise<boolean> {
    const waiting = { id, state: 'CLAIMED', answerBy: MoreThan(now) } as const;
    return (await this.rows.update(waiting, { state, bundle, error, finishedAt: now })).affected === 1;
  }

  expireUnanswered(now: Instant): Promise<RequestKey[]> {
    return this.database.query<RequestKey>(
      `UPDATE diagnostics SET state = 'EXPIRED', finished_at = answer_by
       WHERE finished_at IS NULL AND answer_by <= $1 RETURNING id, deployment_id AS "deploymentId"`,
      [now],
    );
  }

  async deleteExpired(now: Instant): Promise<void> {
    await this.rows.delete({ expiresAt: LessThanOrEqual(now), finishedAt: Not(IsNull()) });
  }

  countOpen(deploymentId: string, now: Instant): Promise<number> {
    return this.rows.countBy({ deploymentId, finishedAt: IsNull(), answerBy: MoreThan(now) });
  }

  countAutomatic(
    of: { cluster: string } | { deploymentId: string; revision: number },
    since: Instant,
  ): Promise<number> {
    return this.rows.countBy({ ...of, automatic: true, requestedAt: MoreThanOrEqual(since) });
  }
}
