import { setTimeout as sleep } from 'node:timers/promises';
import type { DeploymentReport } from '#domain/evidence/report';
import type { TestServer } from './server.js';

type Api = Pick<TestServer, 'graphql'>;

const REGISTER = 'mutation ($input: AgentInput!) { receipt: registerAgent(input: $input) { epoch } }';
const REPORT =
  'mutation ($input: DeploymentReportInput!) { receipt: reportDeploymentStatuses(input: $input) { appended cursor } }';
const CONFIRM =
  'mutation ($input: ConfirmationInput!) { receipt: confirmView(input: $input) { cursor resync } }';
const COVERAGE = { namespaces: null, kinds: ['Deployment', 'ReplicaSet', 'Pod', 'Service'], unlisted: [] };
const CONFIRM_EVERY_MS = 300;

/** Speaks the agent's protocol for one made-up cluster. Each call gives the server's receipt. */
export class TestReporter {
  private sequence = 0;
  private acknowledged = 0;

  private constructor(
    private readonly api: Api,
    readonly cluster: string,
    readonly epoch: number,
  ) {}

  static async register(api: Api, cluster: string) {
    const input = { cluster, clusterUid: `uid-of-${cluster}`, agentVersion: 'test' };
    return new TestReporter(api, cluster, (await api.graphql(REGISTER, { input })).receipt.epoch);
  }

  /** A complete snapshot, and its confirmation. */
  async snapshot(deployments: DeploymentReport[]) {
    const names = deployments.map(({ namespace, name }) => `${namespace}/${name}`);
    await this.report(deployments, {
      snapshot: true,
      completeSnapshot: { coverage: COVERAGE, deployments: names },
    });
    return this.confirm();
  }

  async report(deployments: DeploymentReport[], more = {}) {
    const sequence = ++this.sequence;
    const receipt = await this.send(REPORT, { sequence, deployments, ...more });
    this.acknowledged = sequence;
    return receipt;
  }

  confirm() {
    return this.send(CONFIRM, { sequence: this.acknowledged });
  }

  /** Goes on through failures, as an agent does. Returns how to stop. */
  keepConfirming() {
    let stopped = false;
    const loop = (async () => {
      while (!stopped) await Promise.all([this.confirm().catch(() => undefined), sleep(CONFIRM_EVERY_MS)]);
    })();
    return () => {
      stopped = true;
      return loop;
    };
  }

  private async send(mutation: string, fields: object) {
    const input = { cluster: this.cluster, epoch: this.epoch, viewAt: new Date().toISOString(), ...fields };
    return (await this.api.graphql(mutation, { input })).receipt;
  }
}
