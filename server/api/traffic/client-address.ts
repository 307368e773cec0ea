import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import proxyAddr from "proxy-addr";

export type AddressOf = (req: IncomingMessage) => string;

/** One subscriber gets a whole /64, so counting its addresses one by one would limit nothing. */
function networkOf(address: string): string {
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6
    ? `${parsed.parts
        .slice(0, 4)
        .map((part) => part.toString(16))
        .join(":")}::/64`
    : parsed.toString();
}

/** X-Forwarded-For is read from its end, and only as far as trusted proxies wrote it. Throws on a faulty list. */
export function addressReader(trustedProxies: string[]): AddressOf {
  const isTrusted = proxyAddr.compile(trustedProxies);
  return (req) => {
    // Some proxies add the client's port, which changes with each connection.
    const hops = proxyAddr
      .all(req, isTrusted)
      .map((hop = "") => hop.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2"));
    const address = hops.findLast((hop) => isIP(hop) && ipaddr.isValid(hop));
    return address ? networkOf(address) : "unknown";
  };
}
