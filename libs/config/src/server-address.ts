import { usageError } from '#domain/errors';

export const DEFAULT_URL = 'http://127.0.0.1:4780';

export interface GivenAddress {
  url?: string;
  token?: string;
}

/** The checked address and token, from the options or else the environment. */
export function serverAddress(options: GivenAddress): { url: string; token: string | undefined } {
  const url = (options.url ?? (process.env.CANDOR_URL || DEFAULT_URL)).trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    const source = options.url === undefined ? 'CANDOR_URL' : '--url';
    throw usageError(`${source} must be an http:// or https:// address, such as ${DEFAULT_URL}`);
  }
  const token = (options.token ?? process.env.CANDOR_TOKEN)?.trim();
  if (token && !/^[\x20-\x7e]+$/.test(token)) {
    const source = options.token === undefined ? 'CANDOR_TOKEN' : '--token';
    throw usageError(`${source} holds a line break or another character that no token has`);
  }
  return { url, token };
}
