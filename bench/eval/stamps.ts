import { v4 as uuid } from "uuid";
import { pick } from "./random";

type Random = () => number;

const HEX = [..."0123456789abcdef"];
const ALPHANUMERIC = [..."0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"];

function drawn(alphabet: string[], length: number, random: Random): string {
  return Array.from({ length }, () => pick(alphabet, random)).join("");
}

function moment(random: Random): Date {
  return new Date(Date.UTC(2026, 0, 1) + random() * 3_600_000);
}

/** Lines in which real tools put a time or an id that differs with every call. */
export const STAMPS: ((random: Random) => string)[] = [
  (random) => `[${moment(random).toISOString()}] started`,
  (random) => `Date: ${moment(random).toUTCString()}`,
  (random) => `{"ts": ${moment(random).getTime()}}`,
  (random) => `Ran 12 tests in ${(random() * 9).toFixed(3)}s`,
  (random) => `real\t0m${(random() * 59).toFixed(3)}s`,
  (random) => `took ${Math.floor(random() * 900)} ms`,
  (random) => `request ${uuid({ random: Uint8Array.from({ length: 16 }, () => random() * 256) })}`,
  (random) => `{"requestId": "req_${drawn(ALPHANUMERIC, 14, random)}"}`,
  (random) => `trace=${drawn(HEX, 16, random)}`,
  (random) => `<Model object at 0x7f${drawn(HEX, 10, random)}>`,
  (random) => `pid ${Math.floor(random() * 32_768)}`,
  (random) => `wrote /tmp/tmp${drawn(ALPHANUMERIC, 8, random)}`,
];
