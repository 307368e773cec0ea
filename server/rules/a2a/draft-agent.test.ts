import fc from "fast-check";
import { expect, test } from "vitest";
import { WatchbillError } from "@/server/contract/errors";
import { ownFaults } from "../resource-faults";
import { destinationOf } from "./addresses";
import { draftFromCard } from "./draft-agent";

const url = "https://agent.example.com/a2a";

test("the newest interface that Watchbill speaks is chosen, however the card spells it", () => {
  const supported_interfaces = [
    { url: `${url}/grpc`, protocol_binding: "GRPC", protocol_version: "1.0" },
    { url: `${url}/old`, protocol_binding: "JSONRPC", protocol_version: "0.3" },
    { url, protocol_binding: "json-rpc", protocol_version: 1 },
  ];
  const { resource } = draftFromCard({ name: "Café Crème!", supported_interfaces });
  expect(resource).toMatchObject({ name: "cafe-creme", connector: { type: "a2a", url } });
  expect(() => draftFromCard({ name: "x", url, preferredTransport: "GRPC" })).toThrow("neither JSON-RPC");
});

test("skills that are left out are counted", () => {
  const { resource, warnings } = draftFromCard({ name: "x", url, skills: [{ id: "a" }, { id: "a" }, {}, "b"] });
  expect(resource.capabilities.map(({ name }) => name)).toEqual(["a", "b"]);
  expect(warnings).toContainEqual(expect.stringContaining("Skills left out: 2"));
});

test("any card gives a valid agent or a clear refusal", () => {
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: "binary", maxLength: 150, size: "max" }));
  const skills = fc.oneof(value, fc.array(fc.record({ id: value, name: value, description: value, tags: value })));
  const card = fc.record({ name: value, url: fc.oneof(value, fc.constant(url)), capabilities: value, skills });
  fc.assert(
    fc.property(card, (given) => {
      try {
        return ownFaults(draftFromCard(given).resource).length === 0;
      } catch (error) {
        return error instanceof WatchbillError;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["http://0.0.0.0:9999/rpc", "https://agent.example.com/rpc", false],
  ["http://[::]:9999/rpc", "https://agent.example.com/rpc", false],
  ["http://worker:8000/", "https://agent.example.com/", false],
  ["http://172.17.0.2/a2a", url, false],
  ["http://agent.example.com/a2a", url, false],
  ["https://other.example.com/a2a", "https://other.example.com/a2a", true],
])("a card that advertises %s is called at %s", (advertised, called, foreign) => {
  expect(destinationOf({ type: "a2a", url }, advertised)).toMatchObject({ url: called, foreign });
});
