import { Column } from 'typeorm';
import type { Instant } from '#domain/time';

/** A `bigint` of epoch milliseconds. */
export const InstantColumn = (name: string): PropertyDecorator =>
  Column('bigint', {
    name,
    transformer: { from: (at: Instant | null) => at && Number(at), to: (at: unknown) => at },
  });

/** A `timestamptz`, which the entity also holds as epoch milliseconds. */
export const TimestampColumn = (name: string): PropertyDecorator =>
  Column('timestamptz', {
    name,
    transformer: {
      from: (at: Date | null) => at && at.getTime(),
      to: (at: unknown) => (typeof at === 'number' ? new Date(at) : at),
    },
  });
