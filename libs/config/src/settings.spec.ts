import { describe, expect, it } from '@jest/globals';
import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import { booleanSetting, listSetting } from './readers.js';
import { SETTINGS } from './schema.js';
import { readSettings } from './settings.js';

describe('settings', () => {
  it('default when unset or blank', () => {
    expect(readSettings({ CANDOR_PORT: ' ', CANDOR_DATABASE_URL: '', XDG_DATA_HOME: '/data' })).toMatchObject(
      {
        host: '127.0.0.1',
        port: 4780,
        adminToken: undefined,
        databaseUrl: undefined,
        dataDir: '/data/candor',
        staleAfterMs: 30_000,
        deadlines: DEFAULT_DEADLINES,
      },
    );
  });

  it('are read with their units', () => {
    const env = {
      CANDOR_PORT: '0',
      CANDOR_STALE_AFTER: '1m30s',
      CANDOR_DEADLINE_NO_WORKER: '500ms',
      CANDOR_DEADLINE_LOST_LEASES: '5',
    };
    expect(readSettings(env)).toMatchObject({
      port: 0,
      staleAfterMs: 90_000,
      deadlines: { ...DEFAULT_DEADLINES, noWorker: 500, lostLeases: 5 },
    });
    expect(booleanSetting({ FLAG: 'Off' }, 'FLAG', true)).toBe(false);
    expect(listSetting({ LIST: 'a, b,,' }, 'LIST')).toEqual(['a', 'b']);
  });

  it('take a blank hash key for none, and refuse a short one without showing it', () => {
    const read = (key) => SETTINGS.agent.hashKey.read({ CANDOR_HASH_KEY: key });
    expect(read(' ')).toBeUndefined();
    expect(read('0123456789abcdef\n')).toBe('0123456789abcdef');
    expect(() => read('hunter2')).toThrow(/^(?!.*hunter2).*at least 16 characters/);
  });

  it.each([
    ['CANDOR_PORT', '65536', 'from 0 to 65535'],
    ['CANDOR_PORT', '80x', 'a whole number'],
    ['CANDOR_STALE_AFTER', '30', 'with its unit'],
    ['CANDOR_STALE_AFTER', '0s', 'from 1s to 1d'],
    ['CANDOR_DEADLINE_RESTARTS', '3s', 'a whole number'],
    ['CANDOR_DEADLINE_NOWORKER', '3s', 'CANDOR_DEADLINE_NO_WORKER'],
  ])('refuse %s=%s by name', (name, value, hint) => {
    expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name}: .*${hint}`));
  });

  it.each([
    ['CANDOR_ADMIN_TOKEN', 'hunter2'],
    ['CANDOR_ADMIN_TOKEN', 'hunter2 is long enough'],
    ['CANDOR_DATABASE_URL', 'mysql://me:hunter2@db/candor'],
    ['CANDOR_EVENTSTORE_URL', 'http://me:hunter2@db'],
  ])('refuse a bad %s without repeating it', (name, value) => {
    expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name}: (?!.*hunter2)`));
  });
});
