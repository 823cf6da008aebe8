import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { listOf, textRecord } from './first-fault.js';

it('looks at nothing after the first fault, and gives its place', () => {
  const seen: string[] = [];
  const word = z.string().refine((text) => seen.push(text) && text !== 'bad', 'is bad');
  const schema = listOf(z.object({ words: textRecord(word) }));
  const { error } = schema.safeParse([{ words: { a: 'good' } }, { words: { b: 'bad', c: 'bad' } }, {}]);
  expect(error?.issues).toMatchObject([{ path: [1, 'words', 'b'], message: 'is bad' }]);
  // An item that the compiled schema refuses is read again, for the message.
  expect(seen).toEqual(['a', 'good', 'b', 'bad', 'b', 'bad']);
});

it('refuses a list or record that is missing, unless it is optional', () => {
  const faultOf = (schema: z.ZodType) => z.object({ it: schema }).safeParse({}).error?.issues[0]?.path;
  const list = listOf(z.string());
  expect([list, textRecord(z.string()), list.optional()].map(faultOf)).toEqual([['it'], ['it'], undefined]);
  expect(z.object({ it: list.optional() }).parse({})).toStrictEqual({});
});
