import { isUtf8 } from 'node:buffer';
import { badInput } from '#domain/errors';
import { mayHoldUnstorableText } from '../limits/check-variables.js';
import { countJsonValues } from '../limits/count-json-values.js';
import { limitExceeded } from '../limits/limits.js';
import { type MemoryClaim, PARSED_BYTES } from '../limits/memory-shares.js';
import type { GraphqlRequest } from './admission.js';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseRequestBody(bytes: Buffer, mostValues: number, memory: MemoryClaim): GraphqlRequest {
  if (!isUtf8(bytes)) throw badInput('body', 'is not UTF-8 text');
  const values = countJsonValues(bytes);
  if (values > mostValues)
    throw limitExceeded(
      'BODY_SIZE',
      `body: has ${values} JSON values, and the limit is ${mostValues}`,
      'body',
    );
  memory.add(values * PARSED_BYTES);
  const text = bytes.toString();
  const body = parseJson(text);
  if (!isRecord(body))
    throw badInput('body', 'must be one JSON object, such as {"query": "{ viewer { name } }"}');
  const { query, operationName = null, variables = null } = body;
  if (typeof query !== 'string') throw badInput('query', 'must be a string');
  if (operationName !== null && typeof operationName !== 'string')
    throw badInput('operationName', 'must be a string');
  if (variables !== null && !isRecord(variables)) throw badInput('variables', 'must be an object');
  return { query, operationName, variables, suspectText: mayHoldUnstorableText(text) };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badInput('body', `is not JSON (${(error as Error).message})`);
  }
}
