import { lookup as systemLookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { SETTINGS } from '#config/schema';
import { badInput } from '#domain/errors';

const ALLOW_SETTING = SETTINGS.webhooks.allowed.name;

export type Resolve = (hostname: string) => Promise<string[]>;
type Network = ReturnType<typeof ipaddr.parseCIDR>;

export class RefusedAddress extends Error {
  override readonly name = 'RefusedAddress';
}

const resolveBySystem: Resolve = async (hostname) =>
  (await systemLookup(hostname, { all: true })).map(({ address }) => address);

/** Keeps webhooks from reaching into the server's own network. */
export class AddressGuard {
  private readonly allowed: Network[];

  constructor(
    allowed: string[],
    private readonly resolve: Resolve = resolveBySystem,
  ) {
    this.allowed = allowed.map(parseNetwork);
  }

  /** The addresses to connect to. Connecting by them, not by the name, leaves no room for a second answer. */
  async addressesOf(hostname: string): Promise<string[]> {
    const host = hostname.replace(/^\[(.*)\]$/, '$1');
    const addresses = ipaddr.isValid(host) ? [host] : await this.resolve(host);
    for (const text of addresses) {
      // It also unwraps an IPv4 address that is mapped into IPv6.
      const address = ipaddr.process(text);
      const range = address.range();
      const allowed = this.allowed.some(
        (network) => network[0].kind() === address.kind() && address.match(network),
      );
      if (range !== 'unicast' && !allowed) {
        throw new RefusedAddress(
          `${text} is not a public address (${range}). To allow it, add it to ${ALLOW_SETTING}`,
        );
      }
    }
    return addresses;
  }
}

function parseNetwork(text: string): Network {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return [ipaddr.parse(text), 32];
  if (ipaddr.IPv6.isValid(text)) return [ipaddr.parse(text), 128];
  throw badInput(ALLOW_SETTING, `${JSON.stringify(text)} is not an address or a network, such as 10.0.0.0/8`);
}
