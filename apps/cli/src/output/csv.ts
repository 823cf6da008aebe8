import { oneLine } from './print.js';

export type CsvCell = string | number | boolean | null;

/** Also after a semicolon, where spreadsheets in much of the world start a new cell. */
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;
/** Such as 007, 1e5 or 3/4, which would turn into a number or a date. */
const NUMBER_LIKE = /^\s*\d[\d\s.,:/%e-]*$/i;

/** One RFC 4180 line. An apostrophe keeps as text whatever a spreadsheet would run or convert. */
export function csvLine(cells: CsvCell[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}

function csvCell(cell: CsvCell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const line = oneLine(cell);
  const text = NUMBER_LIKE.test(line) ? `'${line}` : line.replace(FORMULA_START, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
