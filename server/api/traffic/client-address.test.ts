import type { IncomingMessage } from "node:http";
import { expect, test } from "vitest";
import { addressReader } from "./client-address";

test.each([
  ["no proxy is trusted", [], "127.0.0.1", "203.0.113.1", "127.0.0.1"],
  ["the peer is not the proxy", ["10.0.0.0/8"], "198.51.100.7", "203.0.113.1", "198.51.100.7"],
  ["the client wrote the start", ["loopback"], "::ffff:127.0.0.1", "192.0.2.9, 203.0.113.1", "203.0.113.1"],
  ["two proxies", ["loopback", "10.0.0.0/8"], "::1", "192.0.2.9, 203.0.113.1, 10.1.2.3", "203.0.113.1"],
  ["a port", ["loopback"], "127.0.0.1", "203.0.113.1:50123", "203.0.113.1"],
  ["IPv6", ["loopback"], "127.0.0.1", "[2001:db8:0:1:aaaa::5]:50123", "2001:db8:0:1::/64"],
  ["no address", ["loopback"], "127.0.0.1", "unknown", "127.0.0.1"],
  ["no header", ["loopback"], "::ffff:127.0.0.1", undefined, "127.0.0.1"],
  ["a connection that has gone", ["loopback"], undefined, "203.0.113.1", "unknown"],
])("the client's address, with %s", (_, proxies, remoteAddress, forwarded, address) => {
  const req = { socket: { remoteAddress }, connection: { remoteAddress }, headers: { "x-forwarded-for": forwarded } };
  expect(addressReader(proxies)(req as unknown as IncomingMessage)).toBe(address);
});
