import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { startServer, type TestServer } from '../../support/server.js';
import { SHORT_LIMITS, withRig } from './rig.js';

const [KEY, OTHER_KEY] = ['a-key-for-the-tests', 'another-key-for-the-tests'];
const [ENV, IMAGE] = ['containers.app.env', 'containers.app.image'];
const REVISIONS = 'query ($id: ID!) { revisions(deploymentId: $id) { nodes { number changedFields } } }';

let server: TestServer;
beforeAll(async () => void (server = await startServer({ env: SHORT_LIMITS })));
afterAll(() => server.stop());

it('opens no revision for a change of key, and names only fields that changed', () =>
  withRig(server, async (rig) => {
    const deploy = (tag: number, value: string) => {
      const deployment = structuredClone(rig.web.deployment);
      const container = { image: `app:${tag}`, env: [{ name: 'PIN', value }], args: ['same'] };
      Object.assign(deployment.spec.template.spec.containers[0], container);
      rig.kubernetes.put(deployment);
    };
    const restart = async (hashKey: string | undefined, meanwhile = () => {}) => {
      await rig.agents.at(-1)?.stop();
      meanwhile();
      const agent = rig.start({ hashKey });
      await eventually(() => agent.named('ConfirmView').length > 0);
    };
    const expectChanges = (...wanted: string[][]) =>
      eventually(async () => {
        const { revisions } = await server.graphql(REVISIONS, { id: `${rig.cluster}/shop/web` });
        const oldestFirst = revisions.nodes.toSorted((a, b) => a.number - b.number);
        expect(oldestFirst.map(({ changedFields }) => changedFields)).toEqual([[], ...wanted]);
      });

    deploy(1, '1111');
    for (const key of [undefined, KEY, undefined, OTHER_KEY]) await restart(key);
    deploy(1, '2222');
    await expectChanges([ENV]);
    await restart(KEY, () => deploy(2, '2222'));
    await restart(undefined, () => deploy(3, '2222'));
    deploy(3, '3333');
    await expectChanges([ENV], [IMAGE], [IMAGE], []);
  }));
