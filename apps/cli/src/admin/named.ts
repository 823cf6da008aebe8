import { usageError } from '#domain/errors';

/** Lets people use a name where the API wants an id. Anything else goes to the server as it is. */
export function idOf(idOrName: string, items: { id: string; name: string }[]): string {
  if (items.some(({ id }) => id === idOrName)) return idOrName;
  const ids = items.filter(({ name }) => name === idOrName).map(({ id }) => id);
  if (ids.length > 1)
    throw usageError(`several are named ${idOrName}. Give one of their ids: ${ids.join(', ')}`);
  return ids[0] ?? idOrName;
}
