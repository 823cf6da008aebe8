import type { DataSource } from 'typeorm';

export interface Sql {
  /** `bigint` columns arrive as numbers. Rejects with `UNAVAILABLE` while the database is away. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface TransactionOptions {
  /** The server ends a transaction that sends nothing for this long, so a frozen process frees its locks. */
  idleTimeoutMs?: number;
  /** For work over whole tables, which may outlast the time that a query is usually given. */
  queryTimeoutMs?: number;
  /** Every query sees the same instant, and this transaction's own writes. */
  snapshot?: boolean;
}

/** For maintenance that reads or writes everything, and may wait on a file or another store meanwhile. */
export const LONG_TRANSACTION = { idleTimeoutMs: 600_000, queryTimeoutMs: 3_600_000 };

/** It is a class so that NestJS can inject it. */
export abstract class Database implements Sql {
  abstract query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
  /** The embedded database has one connection: inside `work`, use only the `sql` that it is given. */
  abstract transaction<T>(work: (sql: Sql) => Promise<T>, options?: TransactionOptions): Promise<T>;
  /** For entities and their repositories. It shares this database's connections. */
  abstract readonly orm: DataSource;
  abstract readonly embedded: boolean;
  /** Rejects with `UNAVAILABLE`, which names the cause, unless the database answers and takes writes. */
  abstract check(): Promise<void>;
  /** A hint to every process on this database, this one included. It can be lost, so listeners also poll. */
  abstract notify(channel: string): void;
  /** Returns how to stop. `sender` is the hint's payload, where it has one. */
  abstract listen(channel: string, listener: (sender?: string) => void): () => void;
  abstract close(): Promise<void>;
}
