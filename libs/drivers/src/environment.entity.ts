import { Column, Entity, PrimaryColumn } from 'typeorm';
import { InstantColumn } from '#database/columns';
import type { Values } from '#domain/drivers/values';
import type { Instant } from '#domain/time';

@Entity('environments')
export class Environment {
  /** `cluster/namespace`. Names may repeat, so that each tenant can have its own `staging`. */
  @PrimaryColumn('text')
  id!: string;

  @Column('text')
  name!: string;

  @Column('simple-json')
  parameters!: Values;

  @Column('boolean', { name: 'roll_back_on_failure' })
  rollBackOnFailure!: boolean;

  @InstantColumn('created_at')
  createdAt!: Instant;

  /** Counted, so that one edit cannot undo another that it never saw. */
  @Column('integer')
  edits!: number;
}
