import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { streamReply } from "@/server/connectors/agents/stream-reply";
import { AgentError, type Prompt, type ReplyPart } from "@/server/connectors/agents/types";
import type { SecretValues } from "@/server/connectors/secret-values";
import type { AgentConnector } from "@/server/contract/connections";

export type Heard = {
  parts: ReplyPart[];
  text: string;
  reasoning: string;
  end?: Extract<ReplyPart, { type: "end" }>;
  error?: AgentError;
};

export const HELLO: Prompt = { instructions: "", messages: [{ role: "user", text: "Hello" }], tools: [] };

/** All that a connector yields for one prompt, and the AgentError that ended it, if one did. */
export async function hear(
  connector: AgentConnector,
  prompt: Prompt = HELLO,
  secrets: SecretValues = new Map(),
): Promise<Heard> {
  const heard: Heard = { parts: [], text: "", reasoning: "" };
  try {
    for await (const part of streamReply(connector, prompt, secrets, new AbortController().signal)) {
      heard.parts.push(part);
      if (part.type === "text") heard[part.channel] += part.text;
      if (part.type === "end") heard.end = part;
    }
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    heard.error = error;
  }
  return heard;
}

/** For a far side that breaks HTTP's or SSE's rules in ways that no script can. It closes when the test ends. */
export async function serveRaw(listener: RequestListener): Promise<{ origin: string; server: Server }> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

export async function closedOrigin(): Promise<string> {
  const { origin, server } = await serveRaw(() => {});
  await once(server.close(), "close");
  return origin;
}
