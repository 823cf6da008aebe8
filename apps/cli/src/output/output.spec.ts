import { describe, expect, it } from '@jest/globals';
import { csvLine } from './csv.js';
import { LiveRegion } from './live-region.js';
import { toJson } from './print.js';
import { formatTable } from './table.js';

describe('CSV', () => {
  it.each([
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-1', "'-1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['\t=1', "' =1"],
    ['＝1', "'＝1"],
    ['a;=1', `"a;'=1"`],
    ['007', "'007"],
    ['12e4567', "'12e4567"],
    ['a,"b"', '"a,""b"""'],
    ['one\n=two', 'one =two'],
    ['2026-03-01T14:02:00.000Z', '2026-03-01T14:02:00.000Z'],
    ['prod/shop/web-1', 'prod/shop/web-1'],
    [7, '7'],
    [null, ''],
  ])('writes %j as %s', (cell, written) => {
    expect(csvLine([cell, 'x'])).toBe(`${written},x\r\n`);
  });
});

describe('terminal output', () => {
  it('aligns a table, and lets no cell move the cursor or forge a row', () => {
    expect(
      formatTable(
        [],
        [
          ['\x1b[2Jweb', 'a\nb'],
          ['database', null],
        ],
      ),
    ).toEqual(['web       a b', 'database  -']);
  });

  it('keeps JSON exact, with every control escaped', () => {
    const text = '\x1b[31m\x9b31m\u202e';
    expect(toJson(text)).toBe('"\\u001b[31m\\u009b31m\\u202e"');
    expect(JSON.parse(toJson(text))).toBe(text);
  });

  it('redraws no more lines than the window holds', () => {
    const writes: string[] = [];
    const region = new LiveRegion({ rows: 4, write: (text) => writes.push(text) } as never);
    region.draw(['a', 'b', 'c', 'd', 'e']);
    region.clear();
    expect(writes[0]).toContain('a\nb\n… 3 more lines\n');
    expect(writes[1].startsWith('\x1b[3F\x1b[J')).toBe(true);
  });
});
