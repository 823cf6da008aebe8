import { Column, Entity, PrimaryColumn, VirtualColumn } from 'typeorm';
import { InstantColumn } from '#database/columns';
import type { Instant } from '#domain/time';

/** The planner inserts these in bulk, together with its cursor. */
@Entity('webhook_deliveries')
export class Delivery {
  @PrimaryColumn('text')
  id!: string;

  @Column('text', { name: 'webhook_id' })
  webhookId!: string;

  @VirtualColumn({ type: 'text', query: (row) => `SELECT name FROM webhooks WHERE id = ${row}.webhook_id` })
  webhookName!: string;

  @Column('text', { name: 'notification_id' })
  notificationId!: string;

  @Column('text')
  type!: string;

  @Column('text')
  subject!: string;

  @Column('text')
  state!: 'PENDING' | 'DELIVERED' | 'FAILED';

  @Column('integer')
  attempts!: number;

  @InstantColumn('created_at')
  createdAt!: Instant;

  @InstantColumn('last_attempt_at')
  lastAttemptAt!: Instant | null;

  @InstantColumn('next_attempt_at')
  nextAttemptAt!: Instant | null;

  @Column('integer', { name: 'last_status_code', nullable: true })
  lastStatusCode!: number | null;

  @Column('text', { name: 'last_error', nullable: true })
  lastError!: string | null;
}
