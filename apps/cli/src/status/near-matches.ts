import { CandorError } from '#domain/errors';
import { parseDeploymentId } from '#domain/identifiers';
import type { CandorClient } from '#sdk/client';
import { CandorApiError } from '#sdk/errors';
import { NearbyIdsDocument } from './near-matches.generated.js';

const SUGGESTION_LIMIT = 3;
const TYPO_LIMIT_EDITS = 3;
const LOOKUP_TIMEOUT_MS = 3000;

/** " Did you mean …?", or nothing. A suggestion is a courtesy, so a failed look-up gives nothing too. */
export async function didYouMean(
  client: CandorClient,
  field: 'id' | 'stack',
  wanted: string,
): Promise<string> {
  const segments = wanted.toLowerCase().split('/');
  const variables = {
    name: segments.at(-1) ?? '',
    namespace: segments.at(-2) ?? segments[0] ?? '',
    cluster: segments[0] ?? '',
  };
  const found = await client
    .request(NearbyIdsDocument, variables, { timeoutMs: LOOKUP_TIMEOUT_MS })
    .catch(() => null);
  const nodes = found ? [found.byName, found.byNamespace, found.byCluster].flatMap((page) => page.nodes) : [];
  const matches = nearest(
    wanted,
    nodes.map((node) => node[field]),
  );
  return matches.length === 0 ? '' : ` Did you mean ${matches.join(' or ')}?`;
}

export async function unknownDeployment(client: CandorClient, id: string): Promise<CandorError> {
  return new CandorError('NOT_FOUND', `no deployment ${id} is known.${await didYouMean(client, 'id', id)}`);
}

/** Adds near matches to the server's refusal of a deployment that it does not know. */
export async function suggestingIds<T>(client: CandorClient, id: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    const unknown =
      error instanceof CandorApiError && error.code === 'NOT_FOUND' && error.field === 'deploymentId';
    throw unknown ? await unknownDeployment(client, id) : error;
  }
}

/** Refuses an id of the wrong form, such as a bare name, and offers the full ids that it may stand for. */
export async function checkId(client: CandorClient, id: string): Promise<void> {
  try {
    parseDeploymentId(id, 'ID');
  } catch (error) {
    throw new CandorError(
      'BAD_USER_INPUT',
      `${(error as Error).message}.${await didYouMean(client, 'id', id)}`,
    );
  }
}

/** Those within a typo of `wanted`, or whose last segment holds its last segment, closest first. */
export function nearest(wanted: string, candidates: string[]): string[] {
  const lowered = wanted.toLowerCase();
  const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  const name = nameOf(lowered);
  // Any two short names are within a typo of each other.
  const resembles = (path: string): boolean => editDistance(name, nameOf(path).toLowerCase()) < name.length;
  return [...new Set(candidates)]
    .filter((candidate) => candidate !== wanted)
    .map((candidate) => ({ candidate, edits: editDistance(lowered, candidate.toLowerCase()) }))
    .filter(
      ({ candidate, edits }) =>
        nameOf(candidate).includes(name) || (edits <= TYPO_LIMIT_EDITS && resembles(candidate)),
    )
    .sort((a, b) => a.edits - b.edits)
    .slice(0, SUGGESTION_LIMIT)
    .map(({ candidate }) => candidate);
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1);
      row.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
    above = row;
  }
  return above[to.length] ?? 0;
}
