import { expect, test } from "vitest";
import { isCrossSite } from "./origins";

const unset = { publicUrl: "http://127.0.0.1:3000", publicUrlIsDefault: true };
const set = { publicUrl: "https://watchbill.example", publicUrlIsDefault: false };

test.each([
  ["http://[::1]:3000", "127.0.0.1:3000", unset, false],
  ["http://box.example:8080", "box.example:8080", unset, false],
  ["http://localhost:4000", "localhost:3000", unset, true],
  ["http://localhost.example:3000", "localhost:3000", unset, true],
  ["https://watchbill.example", "127.0.0.1:3000", set, false],
  ["http://watchbill.example", "watchbill.example", set, true],
  ["http://localhost:3000", "localhost:3000", set, true],
])("a page at %s that calls %s", (origin, host, site, crossSite) => {
  expect(isCrossSite({ origin, host }, site)).toBe(crossSite);
});
