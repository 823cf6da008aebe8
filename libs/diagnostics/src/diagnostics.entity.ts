import { Column, Entity, PrimaryColumn } from 'typeorm';
import { InstantColumn } from '#database/columns';
import type { Instant } from '#domain/time';
import type { DiagnosticsBundle } from './bundle.js';

@Entity('diagnostics')
export class DiagnosticsRow {
  @PrimaryColumn('text')
  id!: string;

  @Column('text', { name: 'deployment_id' })
  deploymentId!: string;

  @Column('text')
  cluster!: string;

  @Column('integer')
  revision!: number;

  @Column('text')
  state!: 'PENDING' | 'CLAIMED' | 'COMPLETED' | 'FAILED' | 'EXPIRED';

  @Column('boolean')
  automatic!: boolean;

  @Column('text', { name: 'requested_by' })
  requestedBy!: string;

  @InstantColumn('requested_at')
  requestedAt!: Instant;

  /** With no result by then, the request has expired. */
  @InstantColumn('answer_by')
  answerBy!: Instant;

  @InstantColumn('finished_at')
  finishedAt!: Instant | null;

  /** When the row is deleted. */
  @InstantColumn('expires_at')
  expiresAt!: Instant;

  @Column('text', { nullable: true })
  error!: string | null;

  @Column('json', { nullable: true })
  bundle!: DiagnosticsBundle | null;
}
