import { expect } from '@jest/globals';
import { encodeCursor } from '#api/graphql/paging';
import { CandorClient } from '#sdk/client';
import { eventually } from './eventually.js';
import type { TestServer } from './server.js';

/** An SDK client with a new token of that one role, named after it. */
export async function clientFor(server: TestServer, role: string, scopes?: string[]) {
  const token = await server.createToken({ roles: [role], name: role.toLowerCase(), scopes });
  return new CandorClient({ url: server.url, token });
}

export const reaches = (client: CandorClient, id: string, fields: Record<string, unknown>) =>
  eventually(async () => expect(await client.deploymentStatus(id)).toMatchObject(fields));

/** A deployment's events, once the write with that cursor shows. */
export async function eventsOf(operator: CandorClient, deploymentId: string, cursor: string) {
  await operator.deploymentStatus(deploymentId, { atLeast: cursor });
  return eventually(async () => {
    const events = await Array.fromAsync(operator.events({ deploymentId }));
    return events.some((event) => event.cursor === encodeCursor([cursor])) && events;
  });
}
