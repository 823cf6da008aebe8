import { startServer, type TestServer } from './server.js';

/** Two API processes and two projectors on one database, all started at once. */
export async function startReplicas(env: Record<string, string>) {
  const commands = ['api', 'api', 'projector', 'projector'] as const;
  const outcomes = await Promise.allSettled(commands.map((command) => startServer({ command, env })));
  const all = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const stop = () => Promise.all(all.map((server) => server.stop()));
  const failed = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failed) await stop().then(() => Promise.reject(failed.reason));

  const [apis, projectors] = [all.slice(0, 2), all.slice(2)];
  return {
    all,
    apis,
    projectors,
    stop,
    /** The projector that holds the lease, if it is a process that still exists. */
    async leader(api: Pick<TestServer, 'graphql'> = apis[0]) {
      const { holder } = (await api.graphql('{ server { projector { holder } } }')).server.projector;
      return projectors.find(({ pid }) => holder?.includes(`-${pid}-`)) ?? null;
    },
  };
}

export type Replicas = Awaited<ReturnType<typeof startReplicas>>;
