import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { REASONS } from '#domain/catalogue/reasons';
import { parseDeploymentReports } from '#domain/evidence/parse';
import { EXPECTED, readDump } from '../../../test/support/recordings.js';
import { ClusterView } from './cluster-view.js';
import { viewOfDump } from './dump.js';
import { explainObjects } from './explain.js';

const RUNS = { seed: 20_260_101, numRuns: 300 };
const MARK = 'Zqx';

const dumps = Object.keys(EXPECTED).map((file) => readDump(file.replace('.json', '')));
const anyDump = fc.constantFrom(...dumps).map((dump) => structuredClone(dump));

/** Every place in a JSON value, as its holder and key. */
function placesIn(value): [object, string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key] as [object, string], ...placesIn(value[key])]);
}

const userText = ({ message, nextAction, unknowns, reason, operator }) =>
  [message, nextAction, ...unknowns, reason, operator.expectedEvidence].join(' ');

describe('user text', () => {
  const FREE_TEXT = ['name', 'namespace', 'nodeName', 'image', 'message'];

  it('is the same whatever the names, images and messages in the cluster are', () => {
    fc.assert(
      fc.property(anyDump, fc.stringMatching(/^[a-z]{3,12}$/), ({ objects, at }, suffix) => {
        const before = explainObjects(objects, at).map(userText);
        for (const [holder, key] of placesIn(objects)) {
          const linked =
            key === 'name' || /Leas|Node/.test(holder['kind'] ?? '') || holder[key] === 'kube-node-lease';
          if (FREE_TEXT.includes(key) && !linked && typeof holder[key] === 'string') holder[key] += suffix;
        }
        expect(explainObjects(objects, at).map(userText)).toEqual(before);
      }),
      { ...RUNS, numRuns: 100 },
    );
  });

  it('holds no text from the cluster, whichever fields carry it and whenever it is read', () => {
    const picks = fc.array(fc.tuple(fc.nat(), fc.string({ maxLength: 20 })), { minLength: 5, maxLength: 80 });
    fc.assert(
      fc.property(
        anyDump,
        picks,
        fc.integer({ min: -150_000, max: 900_000 }),
        ({ objects, at }, marks, laterMs) => {
          const texts = placesIn(objects).filter(([holder, key]) => typeof holder[key] === 'string');
          for (const [holder, key] of texts) if (key === 'message' || key === 'image') holder[key] += MARK;
          for (const [index, text] of marks) {
            const [holder, key] = texts[index % texts.length];
            if (!/time/i.test(key)) holder[key] = MARK + text;
          }
          for (const status of explainObjects(objects, at + laterMs)) {
            expect(userText(status).toLowerCase()).not.toContain(MARK.toLowerCase());
            expect(status.reason === null || status.reason in REASONS).toBe(true);
          }
        },
      ),
      RUNS,
    );
  });
});

it('gives reports that the server accepts unchanged, however an object is damaged', () => {
  const damage = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom('a\0b', '\ud800', 'x'.repeat(5000), '__proto__', -1, 2 ** 53, 1.5),
  );
  fc.assert(
    fc.property(
      anyDump,
      fc.array(fc.tuple(fc.nat(), damage), { minLength: 1, maxLength: 30 }),
      ({ objects, at }, blows) => {
        const places = objects.flatMap(placesIn);
        for (const [index, value] of blows) {
          const [holder, key] = places[index % places.length];
          holder[key] = value;
        }
        const live = new ClusterView();
        for (const object of objects) live.upsert(object);
        for (const view of [live, viewOfDump(objects)]) {
          const reports = [...view.snapshot(at)];
          expect(parseDeploymentReports(JSON.parse(JSON.stringify(reports)))).toEqual(reports);
        }
      },
    ),
    RUNS,
  );
});

it('reports changes that add up to its snapshot, in whatever order objects come and go', () => {
  const steps = fc.array(fc.record({ index: fc.nat(), remove: fc.boolean(), take: fc.boolean() }), {
    minLength: 20,
    maxLength: 80,
  });
  fc.assert(
    fc.property(anyDump, steps, ({ objects, at }, moves) => {
      const view = new ClusterView();
      const server = new Map();
      const take = () => {
        const { deployments, pods, removed } = view.takeChanges(at);
        for (const key of removed) server.delete(key);
        for (const { pods: changed = [], removedPods = [], podUids, ...rest } of [...deployments, ...pods]) {
          const key = `${rest.namespace}/${rest.name}`;
          const held = server.get(key) ?? { pods: [] };
          const stays = ({ uid }) =>
            !podUids && !removedPods.includes(uid) && !changed.some((pod) => pod.uid === uid);
          server.set(key, {
            ...held,
            ...rest,
            pods: [...held.pods.filter(stays), ...changed].sort((a, b) => (a.uid < b.uid ? -1 : 1)),
          });
        }
      };
      for (const { index, remove, take: taking } of moves) {
        view[remove && index % 2 ? 'remove' : 'upsert'](objects[Math.floor(index / 2) % objects.length]);
        if (taking) take();
      }
      take();
      const whole = [...view.snapshot(at)].map(
        ({ podUids: _all, ...report }) => [`${report.namespace}/${report.name}`, report] as const,
      );
      expect(server).toEqual(new Map(whole));
    }),
    RUNS,
  );
});
