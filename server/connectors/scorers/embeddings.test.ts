import { afterAll, expect, test } from "vitest";
import { startEmbeddings } from "@/tests/support/embeddings";
import { embed } from "./embeddings";

const server = await startEmbeddings();
afterAll(() => server.close());

const settings = { baseUrl: server.baseUrl, model: "small", apiKey: { secret: "key" } };
const ask = (signal = new AbortController().signal) =>
  embed(settings, ["a", "b"], new Map([["key", "very-secret"]]), signal);

test("sends the key and returns the vectors in the order of the texts", async () => {
  const data = [1, 0].map((index) => ({ index, embedding: [1, index] }));
  server.script(() => ({ status: 200, body: { data } }));
  expect((await ask()).map(([, second]) => second)).toEqual([0, 1]);
  const headers = { authorization: "Bearer very-secret" };
  expect(server.requests().at(-1)).toMatchObject({ path: "/v1/embeddings", input: ["a", "b"], headers });
});

test.each([
  [{ status: 401, body: { error: { message: "Bad key very-secret" } } }, "HTTP 401: Bad key [redacted]"],
  [{ status: 200, body: "<html>" }, "not a list of embeddings"],
  [{ vectors: [[1]] }, "1 vectors for 2 texts"],
  [{ vectors: [[1], [1, 2]] }, "differ in length"],
  [{ vectors: [[1], [0]] }, "all zeros"],
])("names what is wrong with an answer %#", async (answer, message) => {
  server.script(() => answer);
  await expect(ask()).rejects.toThrow(message);
});

test("stops waiting when told to", async () => {
  const stop = new AbortController();
  server.script(() => {
    stop.abort();
    return { hang: true };
  });
  await expect(ask(stop.signal)).rejects.toThrow("stopped");
});
