import type { DataSource } from 'typeorm';

export interface Sql {
  /** `bigint` columns arrive as numbers. Rejects with `UNAVAILABLE` while the database is away. */
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Database extends Sql {
  /** The embedded database has one connection: inside `work`, use only the `sql` that it is given. */
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** For entities and their repositories. It shares this database's connections. */
  readonly orm: DataSource;
  readonly embedded: boolean;
  /** A hint to every process on this database, this one included. It can be lost, so listeners also poll. */
  notify(channel: string): void;
  /** Returns how to stop. */
  listen(channel: string, listener: () => void): () => void;
  close(): Promise<void>;
}
