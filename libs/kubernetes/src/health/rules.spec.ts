import { globSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { says } from '../../../../test/support/explained.js';
import { ClusterView } from '../cluster-view.js';
import { explainObjects } from '../explain.js';
import { CATALOGUE } from './catalogue.generated.js';
import { checkRule } from './check-rules.js';
import { readRulesFile } from './load-rules.js';
import { readRules } from './read-rules.js';
import { RuleSet } from './rule-set.js';

const NOW = Date.UTC(2026, 0, 1);
const read = (rules) => readRules(Buffer.from(typeof rules === 'string' ? rules : JSON.stringify(rules)));
const rule = (fields) => ({ apiVersion: 'example.com/v1', kind: 'Widget', current: 'status.up', ...fields });
const widget = (status, name = 'one') => ({
  apiVersion: 'example.com/v2',
  kind: 'Widget',
  metadata: { name, generation: 2, creationTimestamp: new Date(NOW - 30_000).toISOString() },
  spec: { size: 3 },
  status,
});
const rulesOf = (fields) => new RuleSet(read([rule(fields)]).map(({ text }) => text));
const judge = (fields, ...objects) => explainObjects(objects, NOW, { rules: rulesOf(fields) });
const [BUSY, BROKEN] = ['STARTING RESOURCE_NOT_READY', 'UNKNOWN RULE_FAILED'];

describe('a rule', () => {
  it.each([
    [{}, { up: true }, 'RUNNING'],
    [{}, { up: false }, BUSY],
    [{}, { other: 1 }, BUSY],
    [{}, { up: null, other: 1 }, BUSY],
    [{}, { up: 'yes' }, BROKEN],
    [{}, { up: true, observedGeneration: 1 }, 'STARTING'],
    [{}, { up: true, conditions: [{ type: 'Up', status: 'True', observedGeneration: 1 }] }, 'STARTING'],
    [{ current: true }, {}, BUSY],
    [{ current: "status.conditions.all(c, c.status == 'True')" }, { conditions: [] }, BUSY],
    [{ failed: 'status.up' }, { up: true }, 'FAILED RESOURCE_FAILED'],
    [{ failed: 'status.up', inProgress: 'status.up' }, { up: true }, BUSY],
    [{ paused: 'spec.size == 3' }, { up: true }, 'PAUSED RESOURCE_PAUSED'],
    [{ paused: 'spec.paused' }, { up: true }, 'RUNNING'],
    [{ current: 'status.?ready.orValue(0) == spec.size - 1' }, { ready: 2 }, 'RUNNING'],
    [{ current: 'spec.size / status.ready > 0' }, { ready: 0 }, BROKEN],
    [{ current: "status.text == 'a.all(b) matches(c)'" }, { text: 'a.all(b) matches(c)' }, 'RUNNING'],
    [{ current: "status.text.matches('(?i)^ready')" }, { text: 'Ready now' }, 'RUNNING'],
    [{ current: "status.text.matches('^(a+)+$')" }, { text: `${'a'.repeat(200)}!` }, BUSY],
    [
      { current: "cel.bind(a, [',', {1: (2)}], cel.bind(b, status.n > 1 ? 1 : 2, size(a) == b))" },
      { n: 1 },
      'RUNNING',
    ],
    [{ current: "sets.contains(status.zones, ['a', 'b'])" }, { zones: ['b', 'c', 'a'] }, 'RUNNING'],
    [{ current: "sets.contains(status.zones, ['a', 'b'])" }, { zones: ['a'] }, BUSY],
    [
      { current: "status.zones.join('-') + status.zones.join() == 'a-bab'" },
      { zones: ['a', 'b'] },
      'RUNNING',
    ],
    [{ current: "bytes(status.text).hex() == '61'" }, { text: 'a' }, 'RUNNING'],
    [{ current: 'sets.equivalent(status.ports, [1, 2])' }, { ports: [2, 1, 1] }, 'RUNNING'],
    [{ current: 'sets.equivalent(status.ports, [1, 2])' }, { ports: [1, 2, 3] }, BUSY],
    [{ current: 'sets.intersects(status.ports, [1, 2])' }, { ports: [3, 2] }, 'RUNNING'],
    [{ current: 'sets.intersects(status.ports, [1, 2])' }, { ports: [3] }, BUSY],
  ])('%j judges %j as %s', (fields, status, expected) => {
    expect(judge(fields, widget(status)).map(says)).toEqual([expected]);
  });

  it('that runs too long makes only that deployment unknown', () => {
    const current = 'status.items.all(a, status.items.all(b, status.items.all(c, a + b + c >= 0))) || true';
    const ofSize = (length, name) => widget({ items: Array.from({ length }, (_, index) => index) }, name);
    const statuses = judge({ current }, ofSize(3000, 'large'), ofSize(3, 'small'));
    expect(statuses.map(says)).toEqual([BROKEN, 'RUNNING']);
    expect(statuses[0].operator.rawText).toContain('steps');
  });

  it.each([
    ['text', 'status.text', 'a + a'],
    ['bytes', 'bytes(status.text)', 'a + a'],
    ['list', '[status.text]', 'a + a'],
    ['nested list', '[status.text]', '[a, a]'],
    ['map', 'status', '{1: a, 2: a}'],
    ['optional', 'status.?text', 'optional.of([a, a])'],
  ])('that doubles a %s again and again is stopped', (_, first, doubled) => {
    const bound = `cel.bind(a, ${first}, ${`cel.bind(a, ${doubled}, `.repeat(40)}a == a${')'.repeat(41)}`;
    const mapped = `[${first}]${`.map(a, ${doubled})`.repeat(40)}.all(a, a == a)`;
    for (const current of [bound, mapped])
      expect(judge({ current }, widget({ text: 'ready' }))[0].operator.rawText).toContain('steps');
  });

  it.each([
    `status.text${".split('').join('aaaaaaaaaa')".repeat(12)}`,
    `status.text${".replace('a', 'aaaaaaaaaa')".repeat(12)}`,
    `${'bytes('.repeat(30)}status.text${').hex()'.repeat(30)}`,
  ])('that builds ever longer text is stopped', (text) => {
    const [status] = judge({ current: `size(${text}) > 0` }, widget({ text: 'ready' }));
    expect(status.operator.rawText).toContain('steps');
  });

  it('gives its message to operators alone, redacted', () => {
    const [status] = judge(
      { message: 'status.why' },
      widget({ up: false, why: 'postgres://app:hunter2@db-7 is down' }),
    );
    expect(status.operator.rawText).toContain('[redacted]@db-7');
    expect(status.message).not.toContain('db-7');
  });

  it('is recorded by its hash, with nothing of the object', () => {
    const observe = (fields) => {
      const view = new ClusterView({ rules: rulesOf(fields) });
      view.upsert(widget({ up: true, endpoint: 'db-7' }));
      return [...view.snapshot(NOW)][0].resources[0];
    };
    expect(observe({}).control.readiness).toEqual({ state: 'READY', rule: expect.any(String) });
    expect(observe({ failed: 'false' }).control.readiness.rule).not.toBe(observe({}).control.readiness.rule);
    expect(JSON.stringify(observe({}))).not.toContain('db-7');
  });
});

describe('a file of rules', () => {
  it.each([
    [[rule({ current: 'status.up &&' })], /rule 1 \(Widget\), current: .*character 13/],
    [[rule({}), rule({ kind: 'Gadget', failed: 'status.x.nope()' })], /rule 2 \(Gadget\), failed: .*nope/],
    [[rule({ current: "'text'" })], /gives string, not bool/],
    [[rule({ current: undefined })], /current: must be a CEL expression/],
    [[rule({ inprogress: 'true' })], /inprogress/],
    [[rule({}), rule({ apiVersion: 'example.com/v2' })], /two rules for Widget/],
    ['- kind: [', /line 1/],
    ['# nothing', /no rule/],
    ['kind: Widget', /not a list of rules/],
  ])('refuses %j', (rules, cause) => expect(() => read(rules)).toThrow(cause));

  it('may be a Flux Kustomization, saved on Windows', () => {
    const text = `\uFEFFspec:\r\n  healthCheckExprs:\r\n  - ${JSON.stringify(rule({}))}\r\n`;
    expect(readRules(Buffer.from(text, 'utf16le'))).toEqual(read([rule({})]));
  });

  it('is checked for a wrong example, a rule that needs no condition, and one that is not used', () => {
    const current = "status.conditions.filter(c, c.type == 'Ready').all(c, c.status == 'True')";
    const examples = [{ is: 'inProgress', status: { conditions: [{ type: 'Other' }] } }];
    expect(
      read([rule({ current, examples }), rule({ apiVersion: 'apps/v1', kind: 'Deployment' })]).map(checkRule),
    ).toMatchObject([
      {
        failures: ['example 1 gives current, not inProgress'],
        warnings: [expect.stringContaining('empty list')],
      },
      { failures: [], warnings: [expect.stringContaining('not used')] },
    ]);
  });
});

it('has a catalogue whose rules all have examples that pass, and are what the agent runs', () => {
  const written = globSync('catalogue/*.yaml').sort().flatMap(readRulesFile);
  const faulty = written
    .map(checkRule)
    .filter(({ examples, failures, warnings }) => examples < 2 || failures.length + warnings.length > 0);
  expect(faulty).toEqual([]);
  expect(written.map(({ text }) => text)).toEqual(CATALOGUE);
});

it('reads a duration, and refuses one whose length would stall it', () => {
  const current = "duration(status.took) < duration('1m')";
  expect(
    judge({ current }, widget({ took: '30s' }), widget({ took: '1'.repeat(5000) }, 'two')).map(says),
  ).toEqual(['RUNNING', BROKEN]);
});
