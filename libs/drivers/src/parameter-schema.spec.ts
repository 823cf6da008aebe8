import { expect, it } from '@jest/globals';
import { checkParameters } from './check-parameters.js';
import { ParameterSchema } from './parameter-schema.js';

const schema = new ParameterSchema({
  type: 'object',
  required: ['host'],
  properties: {
    host: { type: 'string', pattern: '^(a+)+$' },
    tag: { type: 'string' },
    replicas: { type: 'integer', minimum: 1, default: 1 },
    labels: { type: 'object', additionalProperties: { type: 'string' } },
    tier: { enum: ['small', 'large'] },
    storage: {
      type: 'object',
      default: {},
      properties: { size: { default: '1Gi' }, shared: { type: 'boolean' } },
    },
  },
});

it('merges from driver to environment to deployment, and reads text as the type that is wanted', () => {
  const environment = {
    host: 'a',
    replicas: '2',
    storage: { shared: 'true', ofNewerVersion: 1 },
    ofAnotherDriver: 1,
  };
  expect(schema.resolve(environment, { replicas: '3', tag: '1.10' })).toEqual({
    host: 'a',
    replicas: 3,
    tag: '1.10',
    storage: { size: '1Gi', shared: true },
  });
  expect(environment.storage).toEqual({ shared: 'true', ofNewerVersion: 1 });
});

it.each([
  [{ host: 'a', labels: '{"a: b": "c"}' }, 'parameters.labels', 'is not a name'],
  [{}, 'parameters.host', 'is required'],
  [{ host: 'a', replicas: 0 }, 'parameters.replicas', 'must be >= 1'],
  [{ host: 'a', tier: 'huge' }, 'parameters.tier', 'must be one of "small", "large"'],
  [{ host: 'a', securityContext: {} }, 'parameters.securityContext', 'is not a parameter'],
  [{ host: 'a', storage: { hostPath: '/' } }, 'parameters.storage.hostPath', 'is not a parameter'],
  [{ host: `${'a'.repeat(5000)}b` }, 'parameters.host', 'must match pattern'],
])('names the field that is outside the schema (%#)', (own, field, problem) => {
  expect(() => schema.resolve({}, own)).toThrow(
    expect.objectContaining({
      code: 'BAD_USER_INPUT',
      details: { field, reason: 'INVALID_PARAMETER' },
      message: expect.stringContaining(problem),
    }),
  );
});

it.each([
  [{ db: { password: 'hunter2' } }, 'parameters.db.password: looks like a credential'],
  [{ url: 'postgres://me:hunter2@db' }, 'parameters.url: looks like a credential'],
  [{ clientSecret: 'Xy_12' }, 'parameters.clientSecret: looks like a credential'],
  [{ 'a: b': 1 }, '"a: b" is not a name'],
  [JSON.parse('{"__proto__":{}}'), '"__proto__" is not a name'],
  [{ text: 'x'.repeat(9000) }, 'may be at most 8192 bytes'],
  [{ text: '\x1b[2J' }, 'must not hold control characters'],
  [[1], 'must be a JSON object'],
])('refuses parameters that no driver may get (%#)', (given, message) => {
  expect(() => checkParameters(given)).toThrow(message);
});

it('takes the names of Secrets', () => {
  const given = {
    existingSecret: 'db-login',
    passwordSecret: { name: 'db', key: 'password' },
    mountToken: false,
  };
  expect(checkParameters(given)).toEqual(given);
});
