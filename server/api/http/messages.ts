import { isUtf8 } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import getRawBody from "raw-body";
import { badInput, WatchbillError } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import { excerpt } from "@/server/contract/values";
import { bulkFault, toProblem } from "@/server/rules/input-faults";

export function sendJson(res: ServerResponse, status: number, body: unknown): void {
  const text = JSON.stringify(body);
  res.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(text),
  });
  res.end(text);
}

export function noSuchRoute(method: string | undefined, path: string, hint = ""): WatchbillError {
  return new WatchbillError("NOT_FOUND", `There is no route ${method} ${excerpt(path, 200)}${hint}.`);
}

async function readBytes(req: IncomingMessage, limit: number): Promise<Buffer> {
  try {
    return await getRawBody(req, { limit, length: req.headers["content-length"] });
  } catch (error) {
    // The rest is thrown away as it comes. Closing now would reset the connection before the client reads our answer.
    req.resume();
    if ((error as getRawBody.RawBodyError).type === "entity.too.large") {
      throw new WatchbillError("PAYLOAD_TOO_LARGE", `The request body is larger than the limit of ${limit} bytes.`);
    }
    throw new WatchbillError("BAD_REQUEST", "The request body was cut off.");
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Only the position is passed on: the parser's message quotes the text, which may be a secret.
    const position = String(error).match(/ at position \d+/)?.[0] ?? "";
    throw new WatchbillError("BAD_REQUEST", `The request body is not valid JSON${position}.`);
  }
}

/** Undefined when there is no body. */
export async function readJson(req: IncomingMessage, limit: number = LIMITS.bodyBytes): Promise<unknown> {
  const bytes = await readBytes(req, limit);
  if (bytes.length === 0) return undefined;
  if (!/^application\/json\s*(;|$)/i.test(req.headers["content-type"] ?? "")) {
    throw new WatchbillError("BAD_REQUEST", "Send the body as JSON, with Content-Type: application/json.");
  }
  if (!isUtf8(bytes)) throw new WatchbillError("BAD_REQUEST", "The request body is not valid UTF-8.");
  const body = parseJson(new TextDecoder().decode(bytes));
  const fault = bulkFault(body);
  if (fault) throw badInput(toProblem(fault));
  return body;
}
