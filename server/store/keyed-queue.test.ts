import { expect, test } from "vitest";
import { KeyedQueue } from "./keyed-queue";
import { CommitInDoubt } from "./outages";

function recording() {
  const committed: string[][] = [];
  const queue = new KeyedQueue<string[]>(async (_key, body) => {
    const written: string[] = [];
    const result = await body(written);
    committed.push(written);
    if (written.includes("unconfirmed")) throw new CommitInDoubt(new Error("reset"));
    return result;
  });
  const write = (text: string, group?: string) =>
    queue.join(
      "run",
      async (written) => (text === "bad" ? Promise.reject(new Error(text)) : written.push(text)),
      group,
    );
  return { committed, write };
}

test("waiting neighbours of one group share a commit, and the order is kept", async () => {
  const { committed, write } = recording();
  await Promise.all([write("a", "x"), write("b", "x"), write("c", "x"), write("d"), write("e"), write("f", "x")]);
  expect(committed).toEqual([["a"], ["b", "c"], ["d"], ["e"], ["f"]]);
});

test("one that fails takes no neighbour with it", async () => {
  const { committed, write } = recording();
  const outcomes = await Promise.allSettled(["a", "b", "bad", "c"].map((text) => write(text, "x")));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", "rejected", "fulfilled"]);
  expect(committed).toEqual([["a"], ["b"], ["c"]]);
});

test("a shared commit whose answer was lost is not made again", async () => {
  const { committed, write } = recording();
  const outcomes = await Promise.allSettled(["a", "b", "unconfirmed"].map((text) => write(text, "x")));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"]);
  expect(committed).toEqual([["a"], ["b", "unconfirmed"]]);
});
