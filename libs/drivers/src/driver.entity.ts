import { Column, Entity, PrimaryColumn } from 'typeorm';
import { InstantColumn } from '#database/columns';
import type { DriverJob } from '#domain/drivers/driver-content';
import type { Instant } from '#domain/time';
import type { DriverFiles } from './driver.js';

/** One version. It never changes and is never deleted, so that its revisions can be rendered again. */
@Entity('drivers')
export class StoredDriver {
  @PrimaryColumn('text')
  name!: string;

  @PrimaryColumn('text')
  version!: string;

  @Column('text')
  digest!: string;

  @Column('text')
  description!: string;

  @Column('text', { name: 'app_versions', array: true })
  appVersions!: string[];

  @Column('text', { array: true })
  jobs!: DriverJob[];

  @Column('simple-json', { name: 'parameter_schema' })
  parameterSchema!: object;

  @Column('simple-json', { select: false })
  files!: DriverFiles;

  @Column('text', { nullable: true })
  origin!: string | null;

  @Column('text', { name: 'added_by' })
  addedBy!: string;

  @InstantColumn('added_at')
  addedAt!: Instant;
}
