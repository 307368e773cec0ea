import { on } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Redactor } from "../redactor";

const LONGEST_RETRY_AFTER_MS = 60_000;

/** Unlike the response's own iterator, this hands over all that arrived before a break, and only then throws. */
export async function* bodyPieces(response: IncomingMessage): AsyncGenerator<Buffer> {
  for await (const [piece] of on(response, "data", { close: ["end"], highWaterMark: 256 })) yield piece;
}

export type Body = { text: string; ending: "complete" | "too_large" | "broken" };

/** Never throws. The text is storable and free of secrets, also where the body ends in the middle of one. */
export async function readBody(response: IncomingMessage, maxBytes: number, redactor: Redactor): Promise<Body> {
  const pieces: Buffer[] = [];
  let size = 0;
  let ending: Body["ending"] = "complete";
  try {
    for await (const piece of bodyPieces(response)) {
      pieces.push(piece);
      size += piece.length;
      if (size > maxBytes) {
        ending = "too_large";
        response.destroy();
        break;
      }
    }
  } catch {
    ending = "broken";
  }
  const text = Buffer.concat(pieces, Math.min(size, maxBytes)).toString();
  return { text: ending === "complete" ? redactor.text(text) : redactor.split(text).ready, ending };
}

/** How long the server asked us to wait, within reason. */
export function retryAfterMs(
  { headers }: Pick<IncomingMessage, "headers">,
  longestMs = LONGEST_RETRY_AFTER_MS,
): number | undefined {
  const asked = headers["retry-after"] ?? "";
  const readings = [
    Number.parseFloat(String(headers["retry-after-ms"])),
    /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now(),
  ];
  const delay = readings.find((reading) => !Number.isNaN(reading));
  return delay === undefined ? undefined : Math.min(Math.max(Math.ceil(delay), 0), longestMs);
}
