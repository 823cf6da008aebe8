/**
 * A table whose old rows move into packs: arrays of rows that PostgreSQL compresses as one value. No two packs
 * overlap in their positions. All fields are SQL.
 */
export interface PackedTable {
  table: string;
  packs: string;
  rowType: string;
  /** In the order of `rowType`. They include `position` and `version`. */
  columns: string[];
  /** The column by which packs are looked up. */
  subject: string;
  time: string;
  /** Which rows are ever packed. */
  packable: string;
  /** About the size of a row. */
  bytes: string;
  /** Which rows `countIn` counts, if not all. */
  counted?: string;
  /** What a pack keeps in place of a column's value. */
  stored?: Record<string, string>;
  /** The value of a further column of the packs, from their `members`. */
  summary?: string;
}

// A pack's `subjects` gives each one's first version, its last version and its count.

export const holds = (subject: string): string => `subjects ? ${subject}`;
export const holdsAny = (subjects: string): string => `subjects ?| ${subjects}`;
export const firstVersionOf = (subject: string): string => `(subjects -> ${subject} ->> 0)::integer`;
export const lastVersionOf = (subject: string): string => `(subjects -> ${subject} ->> 1)::integer`;
export const countIn = (subject: string): string => `(subjects -> ${subject} ->> 2)::integer`;

export const holdsAfter = (subject: string, version: string): string =>
  `${holds(subject)} AND ${lastVersionOf(subject)} > ${version}`;

export const holdsBefore = (subject: string, version: string): string =>
  `${holds(subject)} AND ${firstVersionOf(subject)} < ${version}`;

/** A `FROM` item with a row for each subject of the pack. */
export const subjectsAs = (column: string): string =>
  `(SELECT key COLLATE "C" AS ${column} FROM jsonb_object_keys(subjects) key) subject`;
