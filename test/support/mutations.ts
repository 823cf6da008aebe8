import { eventually } from './eventually.js';
import type { TestServer } from './server.js';

const INPUT_TYPES = {
  recordIntent: ['IntentInput', 'revision'],
  claimWork: ['ClaimInput', 'token'],
  reportProgress: ['ProgressInput', 'rejection'],
  retryDeployment: ['ActionInput', 'revision'],
  cancelDeployment: ['ActionInput', 'revision'],
  reportContactLost: ['ContactLostInput', 'cursor'],
};

export async function mutate(server: TestServer, name: keyof typeof INPUT_TYPES, input: object) {
  const [type, field] = INPUT_TYPES[name];
  const mutation = `mutation ($input: ${type}!) { result: ${name}(input: $input) { ${field} } }`;
  return (await server.graphql(mutation, { input })).result?.[field] ?? null;
}

/** Waits for a phase, and gives the server's time at which it held. */
export function reaches(server: TestServer, id: string, phase: string) {
  return eventually(async () => {
    const answer = await server.graphql(`{ deploymentStatus(id: "${id}") { phase } server { time } }`);
    return answer.deploymentStatus?.phase === phase && (answer.server.time as string);
  });
}
