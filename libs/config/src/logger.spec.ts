import { describe, expect, it } from '@jest/globals';
import { createLogger } from './logger.js';

function capture(env = {}) {
  const lines: string[] = [];
  return { lines, logger: createLogger(env, { write: (line) => void lines.push(line) }) };
}

describe('the logger', () => {
  it.each([
    [`candor_${'a'.repeat(43)}`, '[redacted]'],
    ['eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJ4In0.c2ln', '[redacted]'],
    ['Bearer an-opaque-token', 'Bearer [redacted]'],
    ['postgres://me:hunter2@db/candor', 'postgres://me:[redacted]@db/candor'],
    ['the"admin-token-of-the-setting', '[redacted]'],
  ])('never writes %s', (secret, shown) => {
    const { lines, logger } = capture({ CANDOR_ADMIN_TOKEN: 'the"admin-token-of-the-setting' });
    logger.error({ given: secret, err: new Error(secret) }, secret);
    expect(JSON.parse(lines[0])).toMatchObject({
      level: 'error',
      msg: shown,
      given: shown,
      err: { message: shown },
    });
  });

  it('leaves out the values that a driver hangs on its error', () => {
    const { lines, logger } = capture();
    logger.error(
      { err: Object.assign(new Error('refused'), { code: '23505', parameters: ['private'] }) },
      'Failed',
    );
    expect(JSON.parse(lines[0]).err).toEqual({
      type: 'Error',
      message: 'refused',
      code: '23505',
      stack: expect.any(String),
    });
  });

  it('writes text that a terminal will not obey', () => {
    const { lines, logger } = capture({ CANDOR_LOG_FORMAT: 'text' });
    logger.warn({ caller: 'a\nb' }, '\x1b[2JCareful');
    expect(lines[0]).toMatch(/^\d\d:\d\d:\d\d warn {2}Careful caller="a\\nb"\n$/);
  });

  it('refuses an unknown level by name', () => {
    expect(() => capture({ CANDOR_LOG_LEVEL: 'loud' })).toThrow('CANDOR_LOG_LEVEL: "loud" is not one of');
  });
});
