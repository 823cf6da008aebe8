import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Repository } from 'typeorm';
import { Database } from '#database/database';
import { CandorError } from '#domain/errors';
import { StoredDriver } from './driver.entity.js';
import { parseDriver, type Driver } from './driver.js';

const DRIVERS_CACHED = 8;

@Injectable()
export class DriverRepository {
  private readonly rows: Repository<StoredDriver>;
  private readonly parsed = new LRUCache<string, Driver>({ max: DRIVERS_CACHED });

  constructor(database: Database) {
    this.rows = database.orm.getRepository(StoredDriver);
  }

  /** Without their files. By name, and the one that was added last comes first. */
  list(name?: string, take?: number): Promise<StoredDriver[]> {
    return this.rows.find({
      where: name === undefined ? {} : { name },
      order: { name: 'ASC', addedAt: 'DESC' },
      take,
    });
  }

  find(name: string, version: string): Promise<StoredDriver | null> {
    return this.rows.findOneBy({ name, version });
  }

  /** With no version, the one that was added last. */
  async load(name: string, version?: string | null): Promise<Driver> {
    const found = version == null ? (await this.list(name, 1))[0] : await this.find(name, version);
    if (!found) {
      const wanted = JSON.stringify([name, ...(version == null ? [] : [version])].join('@').slice(0, 130));
      throw new CandorError(
        'NOT_FOUND',
        `driver: ${wanted} is not known. An admin adds it with "candor driver add"`,
        {
          field: 'driver',
        },
      );
    }
    const where = { name, version: found.version };
    const driver =
      this.parsed.get(found.digest) ??
      parseDriver((await this.rows.findOneOrFail({ select: { name: true, files: true }, where })).files);
    this.parsed.set(found.digest, driver);
    return driver;
  }

  /** It leaves a version that is there already as it is. */
  async insert(driver: StoredDriver): Promise<void> {
    await this.rows.createQueryBuilder().insert().values(driver).orIgnore().execute();
  }
}
