import { expect, test } from "vitest";
import { fingerprintOf, mostRepeats, repeatsOf } from "./loops";

const look = { tool: "look", args: { a: 1, b: { c: 2, d: 3 } } };
const same = (first: string, second: string) => fingerprintOf(look, first) === fingerprintOf(look, second);

test.each([
  ['{"error":"none","requestId":"a-1"}', '{"error":"none","requestId":"zQ-x"}'],
  ['{"trace_id": 17, "created_at": "today"}', '{"trace_id": 9, "created_at": "now"}'],
  ["at 2026-12-30T23:59:59.120Z: no", "at 2026-12-31T00:00:01.7Z: no"],
  ["3 failed in 0.52s", "3 failed in 12.07s"],
  ["real 0m1.204s, 15 ms", "real 1m0.950s, 7 ms"],
  ["job 0b7e6c52-aaaa-4bbb-8ccc-0123456789ab lost", "job ffffffff-1234-4000-9abc-abcdefabcdef lost"],
  ["<Row at 0x7f3a9c>, pid 71, /tmp/tmpabcdefgh", "<Row at 0x55d0c0ffee>, pid 9, /tmp/tmpzyx_wvut"],
  ["ref req_8fK2mQ, 1767139200.5", "ref req_Z0aaaaaaB, 1767139260.25"],
])("%s says the same as %s", (first, second) => {
  expect(same(first, second)).toBe(true);
  const middle = "\na line of the log\n".repeat(5000);
  expect(same(first + middle + first, second + middle + second)).toBe(true);
});

test.each([
  ["3 failed", "2 failed"],
  ['{"paid": 10, "valid": true}', '{"paid": 20, "valid": true}'],
  ['{"id": 1, "name": "kettle"}', '{"id": 2, "name": "teapot"}'],
  ["45% done", "50% done"],
])("%s is not the same as %s", (first, second) => {
  expect(same(first, second)).toBe(false);
});

test("the order of keys makes no other call, but another id in the arguments does", () => {
  expect(fingerprintOf({ ...look, args: { b: { d: 3, c: 2 }, a: 1 } }, "")).toBe(fingerprintOf(look, ""));
  const approve = (requestId: string) => fingerprintOf({ tool: "approve", args: { requestId } }, "ok");
  expect(approve("req_123456")).not.toBe(approve("req_123457"));
});

test.each([
  ["aaa", 3],
  ["ababab", 3],
  ["xabcabcabc", 3],
  ["acbcdcec", 1],
  ["aabaa", 2],
  ["", 0],
])("the calls %s have repeated %d times since anything was new", (calls, count) => {
  expect(mostRepeats([...calls])).toBe(count);
});

test("only a call of the loop would go round it again", () => {
  const recent = Array(3).fill(fingerprintOf(look, "none"));
  expect([repeatsOf(look, recent), repeatsOf({ ...look, args: {} }, recent)]).toEqual([3, 0]);
});
