import type { IncomingHttpHeaders } from "node:http";
import { json } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback";

const DIMENSIONS = 512;

type EmbeddingsRequest = { path: string; model: string; input: string[]; headers: IncomingHttpHeaders };

/** Text is sent as it is, any other body as JSON. */
type EmbeddingsAnswer = { vectors: number[][] } | { status: number; body: unknown } | { hang: true };

export type EmbeddingsServer = {
  baseUrl: string;
  script(handler: (input: string[]) => EmbeddingsAnswer): void;
  requests(): EmbeddingsRequest[];
  close(): Promise<void>;
};

/** Texts that share words of four letters or more lie close together. */
function wordVector(text: string): number[] {
  const vector = Array.from({ length: DIMENSIONS }, (_, place): number => (place === 0 ? 0.01 : 0));
  for (const word of new Set(text.toLowerCase().match(/\p{L}{4,}/gu))) {
    vector[[...word].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 99_991, 0) % DIMENSIONS] = 1;
  }
  return vector;
}

/** An OpenAI-compatible embeddings endpoint on loopback. Without a script it answers with `wordVector`. */
export async function startEmbeddings(): Promise<EmbeddingsServer> {
  const requests: EmbeddingsRequest[] = [];
  let handler = (input: string[]): EmbeddingsAnswer => ({ vectors: input.map(wordVector) });

  const { url, close } = await serveOnLoopback(async (request, response) => {
    const asked = (await json(request).catch(() => null)) as { model: string; input: string[] } | null;
    if (!asked) return void response.writeHead(400).end("The body is not JSON.");
    const { model, input } = asked;
    requests.push({ path: request.url ?? "", model, input, headers: request.headers });

    const answer = handler(input);
    if ("hang" in answer) return;
    const data = "vectors" in answer && answer.vectors.map((embedding, index) => ({ index, embedding }));
    const { status, body } = "status" in answer ? answer : { status: 200, body: { object: "list", model, data } };
    response.writeHead(status, { "content-type": "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });

  return {
    baseUrl: `${url}/v1`,
    script: (next) => {
      handler = next;
    },
    requests: () => [...requests],
    close,
  };
}
