import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "./listener";

const ARRIVAL_MS = 600;

async function exchange(sent: string) {
  const listener = await listen("127.0.0.1", 0, ARRIVAL_MS);
  onTestFinished(listener.close);
  listener.accept((request, response) =>
    request.resume().on("end", () => sleep(2 * ARRIVAL_MS).then(() => response.end())),
  );
  const socket = connect(Number(new URL(listener.url).port), "127.0.0.1");
  socket.write(sent);
  return (await text(socket)).split("\r\n")[0];
}

test.each([
  ["headers that never end", "POST / HTTP/1.1\r\nhost: a\r\n", 408],
  ["a body that never ends", "POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n{", 408],
  ["headers over 16 KiB", `GET / HTTP/1.1\r\nhost: a\r\nx: ${"x".repeat(17_000)}\r\n\r\n`, 431],
  ["a request whose answer is slow", "GET / HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n", 200],
])(
  "%s",
  async (_, sent, status) => {
    expect(await exchange(sent)).toMatch(`HTTP/1.1 ${status}`);
  },
  30_000,
);
