import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import { decideGone, decidePrune, decideReport } from '#domain/deployment/decide/report';
import { evolve } from '#domain/deployment/evolve';
import { stateChecksum } from '#domain/deployment/queries';
import { emptyDeployment } from '#domain/deployment/state';
import { addChecksums, formatChecksum } from '#domain/evidence/checksum';
import { parseDeploymentReports, parsePodReports } from '#domain/evidence/parse';
import { EXPECTED, readDump } from '../../../test/support/recordings.js';
import { ClusterView } from './cluster-view.js';

const KINDS = ['Deployment', 'StatefulSet', 'ReplicaSet', 'Job', 'Pod', 'Service', 'EndpointSlice', 'Node'];
const dumps = new Map(Object.keys(EXPECTED).map((file) => [file, readDump(file.replace('.json', ''))]));
const anyDump = fc.constantFrom(...dumps.keys());
const overTheWire = (reports) => JSON.parse(JSON.stringify(reports));

/** The server's side of one cluster: it checks, decides and folds what it is sent. */
class Server {
  private readonly states = new Map();
  private readonly stamp = { epoch: 0, sequence: 0, snapshot: false, deadlines: DEFAULT_DEADLINES };

  constructor(private readonly now: number) {}

  get checksum() {
    return formatChecksum([...this.states.values()].map(stateChecksum).reduce(addChecksums, 0));
  }

  takeSnapshot(view: ClusterView, coverage) {
    this.stamp.epoch += 1;
    const reports = parseDeploymentReports(overTheWire([...view.snapshot(this.now)]));
    const listed = new Set(reports.map((report) => this.take(report)));
    for (const key of new Set(this.states.keys()).difference(listed)) {
      this.decide(key, (state, context) => decidePrune(state, coverage, context));
    }
  }

  takeChanges(view: ClusterView) {
    const { deployments, pods, removed } = overTheWire(view.takeChanges(this.now));
    for (const report of [...parseDeploymentReports(deployments), ...parsePodReports(pods)])
      this.take(report);
    for (const key of removed) this.decide(key, decideGone);
  }

  private take(report) {
    const key = `${report.namespace}/${report.name}`;
    this.decide(key, (state, context) => decideReport(state, report, context));
    return key;
  }

  private decide(key: string, decide) {
    const state = this.states.get(key) ?? emptyDeployment(`prod/${key}`);
    this.states.set(key, state);
    const facts = decide(state, { ...this.stamp, sequence: ++this.stamp.sequence, now: this.now });
    for (const [index, fact] of facts.entries()) {
      const times = { recordedAt: this.now, occurredAt: this.now, endsDecision: index === facts.length - 1 };
      evolve(state, { ...fact, ...times, id: `event-${state.version}`, version: state.version + 1 });
    }
  }
}

const change = fc.record({
  act: fc.constantFrom('put', 'put', 'put', 'remove', 'spoil', 'join', 'restart'),
  index: fc.nat(),
  forbidden: fc.subarray(KINDS, { maxLength: 2 }),
});

it("gives the server the agent's checksum, whatever comes, goes, turns unreadable or is forbidden", () => {
  const run = fc.property(
    anyDump,
    anyDump,
    fc.array(fc.array(change), { minLength: 8 }),
    (first, second, rounds) => {
      const [one, other] = [dumps.get(first), dumps.get(second)];
      const objects = [...one.objects, ...other.objects];
      const held = new Map(one.objects.map((object) => [object.metadata.uid, object]));
      const server = new Server(one.at);
      let view: ClusterView;
      let hidden: string[];
      const restart = (forbidden: string[]) => {
        [view, hidden] = [new ClusterView(), forbidden];
        const unlisted = forbidden.map((kind) => ({ kind, namespace: null, detail: 'forbidden' }));
        view.setBlindSpots(unlisted);
        for (const object of held.values()) if (!hidden.includes(object.kind)) view.upsert(object);
        server.takeSnapshot(view, { namespaces: null, kinds: [...KINDS, 'DaemonSet', 'CronJob'], unlisted });
      };
      restart([]);
      expect(view.checksum()).not.toBe(formatChecksum(0));

      for (const round of rounds) {
        for (const { act, index, forbidden } of round) {
          const object = structuredClone(objects[index % objects.length]);
          if (act === 'spoil') object.spec = object.status = 'not an object';
          if (act === 'join') object.metadata.annotations = { 'candor/deployment': 'joined' };
          if (act === 'restart') restart(forbidden);
          else if (act === 'remove') void (held.delete(object.metadata.uid), view.remove(object));
          else if (held.set(object.metadata.uid, object) && !hidden.includes(object.kind))
            view.upsert(object);
        }
        server.takeChanges(view);
        expect(server.checksum).toBe(view.checksum());
      }
    },
  );
  fc.assert(run, { seed: 20_260_101, numRuns: 400 });
});
