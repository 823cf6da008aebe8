import type { Parameters } from './parameters.js';

/** `document` is a `text` column whose value is JSON, and never null. */
export type ColumnType = 'text' | 'integer' | 'smallint' | 'bigint' | 'boolean' | 'jsonb' | 'document';

export type Columns<Row> = { [Column in keyof Row]: ColumnType };

/** Rows as a `FROM` item named `r`: one parameter for each column, whatever the number of rows. */
export function unnestRows<Row>(columns: Partial<Columns<Row>>, rows: Row[], parameters: Parameters): string {
  const lists = (Object.entries(columns) as [keyof Row, ColumnType][]).map(([column, type]) =>
    columnOf(
      rows.map((row) => row[column]),
      type,
      parameters,
    ),
  );
  return `ROWS FROM (${lists.join(', ')}) AS r(${Object.keys(columns).join(', ')})`;
}

function columnOf(values: unknown[], type: ColumnType, parameters: Parameters): string {
  // JSON holds no raw newline. The planner would build an array ahead, and copy it several times.
  return type === 'document'
    ? `string_to_table(${parameters.add(values.join('\n'), 'text')} COLLATE "C", chr(10))`
    : `unnest(${arrayOf(values, type, parameters)})`;
}

/** Joins the values where it safely can, as the driver would escape and quote each one by itself. */
function arrayOf(values: unknown[], type: ColumnType, parameters: Parameters): string {
  if (type === 'text' && values.every(isLine))
    return `string_to_array(${parameters.add(values.join('\n'), 'text')} COLLATE "C", chr(10))`;
  if (!values.every(needsNoQuotes)) return parameters.add(values, `${type}[]`);
  return parameters.add(`{${values.map((value) => value ?? 'NULL').join()}}`, `${type}[]`);
}

const isLine = (value: unknown): boolean =>
  typeof value === 'string' && value !== '' && !value.includes('\n');

const needsNoQuotes = (value: unknown): value is number | boolean | null | undefined =>
  value == null || typeof value === 'number' || typeof value === 'boolean';
