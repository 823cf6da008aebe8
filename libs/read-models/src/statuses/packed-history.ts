import type { PackedTable } from '#events/packs/packed-table';
import { selectAll } from '#events/packs/select-packed';
import { LIVE_SCHEMA, shapeOf } from './schema.js';

/** Only the live history is packed, and not that of a rebuild under way. */
export const HISTORY: PackedTable = {
  table: `${LIVE_SCHEMA}.status_history`,
  packs: `${LIVE_SCHEMA}.packed_history`,
  rowType: 'packed_status',
  columns: Object.keys(shapeOf('status_history').columns),
  subject: 'deployment_id',
  time: 'at',
  packable: 'true',
  bytes: 'octet_length(status)',
  counted: 'transition',
};

export const WHOLE_HISTORY = selectAll(HISTORY, {
  columns: HISTORY.columns.join(', '),
  where: 'true',
  packs: 'true',
});
