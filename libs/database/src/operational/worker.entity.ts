import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Scopes } from '#domain/access/principal';
import type { WorkKind } from '#domain/catalogue/vocabulary';
import type { Instant } from '#domain/time';
import { InstantColumn } from '../columns.js';

/** Workers that ask for the same work share one row. */
@Entity('workers')
export class Workers {
  /** A hash of the four columns after it. */
  @PrimaryColumn('text')
  interest!: string;

  @Column('text')
  kind!: WorkKind;

  /** Their token's. */
  @Column('jsonb')
  scopes!: Scopes;

  /** The cluster or the deployment that they named. */
  @Column('text', { nullable: true })
  within!: string | null;

  @Column('text', { nullable: true })
  task!: string | null;

  @InstantColumn('alive_until')
  aliveUntil!: Instant;
}
