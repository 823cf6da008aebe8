import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimestampColumn } from '#database/columns';
import type { Role } from '#domain/access/principal';
import type { Instant } from '#domain/time';

@Entity('tokens')
export class StoredToken {
  @PrimaryColumn('text')
  id!: string;

  @Column('text', { name: 'secret_hash', select: false })
  secretHash?: string;

  @Column('text')
  name!: string;

  @Column('text', { array: true })
  roles!: Role[];

  @Column('text', { array: true })
  scopes!: string[];

  @TimestampColumn('created_at')
  createdAt!: Instant;

  @Column('text', { name: 'created_by' })
  createdBy!: string;

  @TimestampColumn('expires_at')
  expiresAt!: Instant | null;

  @TimestampColumn('revoked_at')
  revokedAt!: Instant | null;
}
