import {
  addChecksums,
  checksumOf,
  comparablePart,
  deploymentChecksum,
  formatChecksum,
  subtractChecksum,
} from '#domain/evidence/checksum';
import { setTimeout as sleep } from 'node:timers/promises';
import { batchesOf, inLanes } from '../support/raw-sql.js';

/** As a real agent's: its parcels of about 900 kB, its parcels in flight, and its round. */
const PARCEL_DEPLOYMENTS = 250;
const LANES = 2;
const ROUND_MS = 5000;
const COVERAGE = { namespaces: null, kinds: ['Deployment', 'Pod', 'Service'], unlisted: [] };

const mutation = (field, type, selection) =>
  `mutation ($input: ${type}!) { receipt: ${field}(input: $input) { ${selection} } }`;
const REGISTER = mutation('registerAgent', 'AgentInput', 'epoch');
const DEPLOYMENTS = mutation('reportDeploymentStatuses', 'DeploymentReportInput', 'appended');
const PODS = mutation('reportPodStatuses', 'PodReportInput', 'appended');
const CONFIRM = mutation('confirmView', 'ConfirmationInput', 'resync');

/** Clusters share the reports that they have not changed, so each is worked out once. */
const known = new WeakMap();
function factsOf(report) {
  if (!known.has(report)) {
    const ofPods = report.pods.map(checksumOf).reduce(addChecksums, 0);
    known.set(report, {
      checksum: deploymentChecksum(comparablePart(report, report.resources, []), ofPods),
      json: JSON.stringify(report),
    });
  }
  return known.get(report);
}

/** Speaks an agent's protocol with a token of its own: one exchange at a time, and a confirmation with a checksum each round. */
export class SyntheticAgent {
  confirmedAt = 0;
  #turn = Promise.resolve();
  #changedPods = new Map();
  #stopped = false;

  constructor(candor, cluster, reports) {
    Object.assign(this, { candor, cluster, reports: [...reports] });
  }

  /** Also restarts it: a new epoch, and a whole snapshot. */
  async start() {
    this.token ??= await this.candor.createToken(['AGENT'], [this.cluster]);
    await this.#inTurn(async () => {
      const agent = { cluster: this.cluster, clusterUid: this.cluster, agentVersion: 'bench' };
      const registered = await this.candor.post(
        JSON.stringify({ query: REGISTER, variables: { input: agent } }),
        this.token,
      );
      Object.assign(this, { epoch: registered.receipt.epoch, sequence: 0 });
      await this.#deliver(this.reports, { snapshot: true });
      const deployments = this.reports.map(({ namespace, name }) => `${namespace}/${name}`);
      await this.#report(DEPLOYMENTS, () => [], {
        snapshot: true,
        completeSnapshot: { coverage: COVERAGE, deployments },
      });
      this.checksum = this.reports.map((report) => factsOf(report).checksum).reduce(addChecksums, 0);
      await this.#confirm();
    });
    this.rounds ??= this.#keepConfirming();
  }

  stop() {
    this.#stopped = true;
    return this.rounds;
  }

  /** Takes pairs of an index and its new report. */
  change(changes) {
    return this.#inTurn(() => {
      for (const [index, report] of changes) this.#replace(index, report);
      return this.#deliver(changes.map(([, report]) => report));
    });
  }

  /** What changes while an exchange is under way goes together in the next. */
  changePod(index, pod) {
    if (this.#changedPods.size === 0) void this.#inTurn(() => this.#sendPods());
    this.#changedPods.set(index, pod);
  }

  #sendPods() {
    const changes = [...this.#changedPods];
    this.#changedPods.clear();
    const texts = changes.map(([index, pod]) => {
      const report = this.reports[index];
      this.#replace(index, {
        ...report,
        pods: report.pods.map((each) => (each.uid === pod.uid ? pod : each)),
      });
      return JSON.stringify({ namespace: report.namespace, name: report.name, pods: [pod] });
    });
    return this.#report(PODS, () => texts);
  }

  #replace(index, report) {
    this.checksum = addChecksums(
      subtractChecksum(this.checksum, factsOf(this.reports[index]).checksum),
      factsOf(report).checksum,
    );
    this.reports[index] = report;
  }

  #deliver(reports, fields) {
    return inLanes(LANES, batchesOf(reports, PARCEL_DEPLOYMENTS), (parcel) =>
      this.#report(DEPLOYMENTS, () => parcel.map((report) => factsOf(report).json), fields),
    );
  }

  #report(query, texts, fields) {
    const head = JSON.stringify({
      query,
      variables: { input: { ...this.#stamp(++this.sequence), ...fields, deployments: [] } },
    });
    return this.#send(`${head.slice(0, -']}}}'.length)}${texts().join()}]}}}`);
  }

  async #confirm() {
    const input = { ...this.#stamp(this.sequence), checksum: formatChecksum(this.checksum) };
    const { receipt } = await this.#send(JSON.stringify({ query: CONFIRM, variables: { input } }));
    if (receipt.resync) throw new Error(`The server's view of ${this.cluster} is not the agent's`);
    this.confirmedAt = Date.parse(input.viewAt);
  }

  async #keepConfirming() {
    for (await sleep(Math.random() * ROUND_MS); !this.#stopped; await sleep(ROUND_MS, null, { ref: false }))
      await this.#inTurn(() => this.#stopped || this.#confirm());
  }

  /** A server that is busy says so, and is asked again. */
  async #send(body) {
    for (let waitMs = 200; ; waitMs = Math.min(2 * waitMs, ROUND_MS)) {
      try {
        return await this.candor.post(body, this.token);
      } catch (error) {
        if (error.code !== 'UNAVAILABLE' && error.reason !== 'RATE') throw error;
        await sleep(waitMs);
      }
    }
  }

  #stamp(sequence) {
    return { cluster: this.cluster, epoch: this.epoch, sequence, viewAt: new Date().toISOString() };
  }

  #inTurn(work) {
    return (this.#turn = this.#turn.then(work));
  }
}
