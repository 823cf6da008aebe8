import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '#domain/time';
import { InstantColumn } from '../columns.js';

@Entity('manifests')
export class Manifests {
  @PrimaryColumn('text', { name: 'deployment_id' })
  deploymentId!: string;

  @PrimaryColumn('text')
  hash!: string;

  @Column('text')
  content!: string;

  @InstantColumn('stored_at')
  storedAt!: Instant;
}
