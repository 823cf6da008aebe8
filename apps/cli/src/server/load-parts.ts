import type { ServerParts } from '#host/serve';

export type ServerPart = keyof ServerParts;

export async function loadParts(names: ServerPart[]): Promise<ServerParts> {
  return {
    ...(names.includes('api') && { api: (await import('#api/start-api')).startApi }),
    ...(names.includes('projector') && {
      projector: (await import('#projector/create-projector')).createProjector,
    }),
  };
}
