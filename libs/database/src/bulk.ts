import type { Parameters } from './parameters.js';

/** `document` is a `text` column whose value is JSON, and never null. */
export type ColumnType = 'text' | 'integer' | 'smallint' | 'bigint' | 'boolean' | 'jsonb' | 'document';

export type Columns<Row> = { [Column in keyof Row]: ColumnType };

/** Rows as a `FROM` item named `r`: one array for each column, whatever the number of rows. */
export function unnestRows<Row>(columns: Partial<Columns<Row>>, rows: Row[], parameters: Parameters): string {
  const arrays = (Object.entries(columns) as [keyof Row, ColumnType][]).map(([column, type]) => {
    const values = rows.map((row) => row[column]);
    if (type !== 'document') return parameters.add(values, `${type}[]`);
    // JSON holds no raw newline, and joining spares the escaping of its every quote.
    return `string_to_array(${parameters.add(values.join('\n'), 'text')} COLLATE "C", chr(10))`;
  });
  return `unnest(${arrays.join(', ')}) AS r(${Object.keys(columns).join(', ')})`;
}
