import { describe } from '@jest/globals';

const IMAGE = 'eventstore/eventstore:24.10';
const PORT = 2113;

/** `postgres-setup.js` asks Docker once, and says so when it does not answer. */
export const describeWithDocker = process.env.CANDOR_TEST_DOCKER === '1' ? describe : describe.skip;

export async function startEventStoreContainer() {
  const { GenericContainer, Wait } = await import('testcontainers');
  const container = await new GenericContainer(IMAGE)
    .withEnvironment({ EVENTSTORE_INSECURE: 'true', EVENTSTORE_RUN_PROJECTIONS: 'None' })
    .withExposedPorts(PORT)
    .withWaitStrategy(Wait.forLogMessage(/IS LEADER/))
    .start();
  return {
    url: `esdb://${container.getHost()}:${container.getMappedPort(PORT)}?tls=false`,
    stop: () => container.stop(),
  };
}
