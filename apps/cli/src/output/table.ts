import { type Colour, paint } from './colour.js';
import { oneLine, print } from './print.js';

type Plain = string | number | null | undefined;
export type Cell = Plain | { text: Plain; colour: Colour };

const GAP = '  ';

/** Aligned lines. Every cell is stripped of escapes, and an empty one shows as a dash, so that columns can be cut. */
export function formatTable(headings: string[], rows: Cell[][]): string[] {
  const headingRow = headings.map((text): Cell => ({ text, colour: 'dim' }));
  const cells = (headings.length > 0 ? [headingRow, ...rows] : rows).map((row) => row.map(normalize));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach(({ text }, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  }
  return cells.map((row) =>
    row
      .map(({ text, colour }, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - text.length);
        return (colour ? paint(colour, text) : text) + padding;
      })
      .join(GAP)
      .trimEnd(),
  );
}

export function printTable(headings: string[], rows: Cell[][]): void {
  print(formatTable(headings, rows).join('\n'));
}

function normalize(cell: Cell): { text: string; colour: Colour | null } {
  const { text, colour } = typeof cell === 'object' && cell !== null ? cell : { text: cell, colour: null };
  return { text: oneLine(String(text ?? '')) || '-', colour };
}
