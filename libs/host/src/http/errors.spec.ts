import { describe, expect, it } from '@jest/globals';
import { GraphQLError } from 'graphql';
import { createLogger } from '#config/logger';
import { badInput } from '#domain/errors';
import { presentErrors } from './errors.js';

function present(originalError: Error) {
  const logged: string[] = [];
  const logger = createLogger({}, { write: (line) => void logged.push(line) });
  const [shown] = presentErrors(
    [new GraphQLError(originalError.message, { originalError, path: ['x'] })],
    'c-1',
    logger,
  );
  return { shown, logged: logged.map((line) => JSON.parse(line)) };
}

describe('presentErrors', () => {
  it('gives a refusal its code and field', () => {
    expect(present(badInput('first', 'is wrong'))).toEqual({
      shown: {
        message: 'first: is wrong',
        path: ['x'],
        extensions: { code: 'BAD_USER_INPUT', field: 'first', correlationId: 'c-1' },
      },
      logged: [],
    });
  });

  it("keeps a fault's text for the log", () => {
    const { shown, logged } = present(new Error('relation "tokens" does not exist'));
    expect(shown.extensions).toEqual({ code: 'INTERNAL_SERVER_ERROR', correlationId: 'c-1' });
    expect(JSON.stringify(shown)).not.toContain('tokens');
    expect(logged).toMatchObject([
      { correlationId: 'c-1', err: { message: 'relation "tokens" does not exist' } },
    ]);
  });
});
