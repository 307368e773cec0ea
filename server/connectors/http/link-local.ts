import { type LookupAddress, type LookupAllOptions, lookup } from "node:dns";
import { BlockList, isIPv4, isIPv6, type LookupFunction } from "node:net";
import { SendError } from "./send-error";

/** An IPv4 rule also matches the address's IPv4-mapped form. */
const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet("169.254.0.0", 16);
LINK_LOCAL.addSubnet("fe80::", 10, "ipv6");
// The same IPv4 range as a NAT64 gateway or an old dual stack would carry it.
LINK_LOCAL.addSubnet("64:ff9b::169.254.0.0", 112, "ipv6");
LINK_LOCAL.addSubnet("::169.254.0.0", 112, "ipv6");

/** False for a name: only its look-up can tell. */
export function isLinkLocal(host: string): boolean {
  const bare = host.replace(/^\[|(%.*)?\]?$/g, "");
  if (isIPv6(bare)) return LINK_LOCAL.check(bare, "ipv6");
  // The URL parser reads the decimal, octal, hexadecimal and shortened spellings of IPv4.
  const dotted = URL.parse(`http://${bare}`)?.hostname ?? "";
  return isIPv4(dotted) && dotted.startsWith("169.254.");
}

function refusal(subject: string): SendError {
  const why = "Watchbill does not call those, because cloud hosts serve their credentials there.";
  return new SendError(`${subject} a link-local address. ${why}`, { lasting: true });
}

type Resolver = (
  name: string,
  options: LookupAllOptions,
  done: (error: NodeJS.ErrnoException | null, addresses: LookupAddress[]) => void,
) => void;

/**
 * The options with which every outbound socket is opened. A literal address is checked here, because Node looks none up.
 * A name is checked in the socket's own look-up, so that it cannot resolve to one address for the check and another for use.
 */
export function checkedDialling(host: string, resolve: Resolver = lookup): { lookup: LookupFunction } {
  if (isLinkLocal(host)) throw refusal(`${host} is`);
  return {
    lookup: (name, options, done) =>
      resolve(name, { ...options, all: true }, (error, addresses) => {
        if (error) return done(error, []);
        if (addresses.some(({ address }) => isLinkLocal(address))) return done(refusal(`${name} resolves to`), []);
        const [first] = addresses;
        if (options.all || !first) done(null, addresses);
        else done(null, first.address, first.family);
      }),
  };
}
