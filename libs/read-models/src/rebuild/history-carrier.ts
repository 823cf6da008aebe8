import { LONG_TRANSACTION, type Database, type Sql } from '#database/database';
import type { Instant } from '#domain/time';
import { LIVE_SCHEMA } from '../statuses/schema.js';
import { lockSideSchemas } from './side-schema.js';
import { carryPage, PAGE_DEPLOYMENTS } from './told-history.js';

/**
 * Carries what the live read models have told into those of new rules, while the live ones go on. Each pass takes
 * only what the last one left, so that little is left for the switch, which holds the live projector up.
 */
export class HistoryCarrier {
  /** Their history must show the new verdict from the switch on, and not from an earlier pass. */
  private readonly judgedOtherwise = new Set<string>();
  private begun = false;

  /** `since` is the live checkpoint's time before the first pass. It tells this rebuild's passes from earlier ones. */
  constructor(
    private readonly schema: string,
    private readonly since: Instant,
  ) {}

  /** Gives how many deployments it took. */
  async pass(database: Database, signal?: AbortSignal): Promise<number> {
    const pending = await database.transaction((sql) => this.pending(sql, []), LONG_TRANSACTION);
    for (const page of pagesOf(pending)) {
      signal?.throwIfAborted();
      const changed = await database.transaction(async (sql) => {
        // An erasure must not come between the read of the live rows and their copy.
        await lockSideSchemas(sql);
        return carryPage(sql, this.schema, page);
      }, LONG_TRANSACTION);
      for (const id of changed) this.judgedOtherwise.add(id);
    }
    this.begun = true;
    return pending.length;
  }

  async lastPass(transaction: Sql): Promise<void> {
    for (const page of pagesOf(await this.pending(transaction, [...this.judgedOtherwise])))
      await carryPage(transaction, this.schema, page);
  }

  private pending(sql: Sql, also: string[]): Promise<Pending[]> {
    return sql.query<Pending>(
      `SELECT id, coalesce(told.version, 0) AS carried FROM ${LIVE_SCHEMA}.deployment_states live
       JOIN ${this.schema}.deployment_states next USING (id)
       LEFT JOIN (SELECT deployment_id AS id, max(version) AS version FROM told_through WHERE $3 AND until_at >= $1 GROUP BY 1) told USING (id)
       WHERE greatest(live.version, next.version) > coalesce(told.version, 0) OR id = ANY($2::text[]) ORDER BY id`,
      [this.since, also, this.begun],
    );
  }
}

interface Pending {
  id: string;
  /** The version through which it has been. */
  carried: number;
}

function* pagesOf(pending: Pending[]): Iterable<Map<string, number>> {
  for (let start = 0; start < pending.length; start += PAGE_DEPLOYMENTS)
    yield new Map(pending.slice(start, start + PAGE_DEPLOYMENTS).map(({ id, carried }) => [id, carried]));
}
