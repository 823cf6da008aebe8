import 'reflect-metadata';
import pg from 'pg';
import { DataSource, type QueryRunner } from 'typeorm';
import type { Mappings } from './discover.js';
import { isDiskFull, isOutage, unavailable } from './outage.js';

const INT8_ARRAY_OID = 1016;

/** Positions and instants fit a double. Set per pool, since the driver's own table is global. */
function typeParsers(): pg.TypeOverrides {
  const types = new pg.TypeOverrides();
  const parseArray = types.getTypeParser(INT8_ARRAY_OID) as unknown as (text: string) => (string | null)[];
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(INT8_ARRAY_OID, (text: string) =>
    parseArray(text).map((item) => (item === null ? null : Number(item))),
  );
  return types;
}

/** Makes repositories fail as plain queries do, and keeps a connection that timed out from being reused. */
function guardAgainstOutages(runner: QueryRunner): QueryRunner {
  const connect = runner.connect.bind(runner) as () => Promise<pg.Client>;
  const query = runner.query.bind(runner) as (...parameters: unknown[]) => Promise<unknown>;
  let client: pg.Client | undefined;
  runner.connect = async () => {
    client = await connect().catch((error: unknown) => Promise.reject(unavailable(error)));
    return client;
  };
  runner.query = (async (...parameters: unknown[]) => {
    try {
      return await query(...parameters);
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (!runner.isReleased && !isDiskFull(error)) void client?.end();
      throw unavailable(error);
    }
  }) as QueryRunner['query'];
  return runner;
}

export async function openDataSource(pool: pg.PoolConfig, mappings: Mappings): Promise<DataSource> {
  const orm = new DataSource({
    type: 'postgres',
    driver: pg,
    nativeDriver: false,
    installExtensions: false,
    uuidExtension: 'pgcrypto',
    applicationName: 'candor',
    extra: { ...pool, types: typeParsers() },
    // The pool drops an idle connection that fails, and opens another when one is needed.
    poolErrorHandler: () => undefined,
    ...mappings,
  });
  await orm.initialize();
  adaptRunners(orm, guardAgainstOutages);
  return orm;
}

/** TypeORM has no hook that can hold a query back or replace its error. */
function adaptRunners({ driver }: DataSource, adapt: (runner: QueryRunner) => QueryRunner): void {
  const createQueryRunner = driver.createQueryRunner.bind(driver);
  driver.createQueryRunner = (mode) => adapt(createQueryRunner(mode));
}

export function aroundQueries(
  orm: DataSource,
  around: (query: () => Promise<unknown>) => Promise<unknown>,
): void {
  adaptRunners(orm, (runner) => {
    const query = runner.query.bind(runner) as (...parameters: unknown[]) => Promise<unknown>;
    runner.query = ((...parameters: unknown[]) => around(() => query(...parameters))) as QueryRunner['query'];
    return runner;
  });
}

export const poolOf = (orm: DataSource): pg.Pool => (orm.driver as unknown as { master: pg.Pool }).master;
