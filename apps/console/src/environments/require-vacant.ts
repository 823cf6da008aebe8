import type { Api } from '../api/api.js';
import { OccupantDocument } from './environments.generated.js';

/** The dialog has said that a new app is set up, so it must not go on to change one that is there. */
export async function requireVacant(api: Api, id: string): Promise<void> {
  if ((await api.query(OccupantDocument, { id })).deploymentStatus)
    throw new Error(`${id} is deployed already, so nothing was done. Close this, and start from that app.`);
}
