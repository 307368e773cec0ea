import { createInterface } from "node:readline";
import { CommandError, EXIT } from "./exit";
import { readTextFile, STANDARD_INPUT } from "./read-file";

/** Readline turns the terminal's echo off, and with no output of its own it shows nothing in its place. */
function askUnseen(prompt: string): Promise<string> {
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(prompt);
  return new Promise<string>((resolve, reject) => {
    reader.once("line", resolve);
    reader.once("close", () => reject(new CommandError(EXIT.interrupted, "Nothing was stored.")));
  }).finally(() => {
    reader.close();
    process.stderr.write("\n");
  });
}

/** From a prompt that shows nothing, or from a pipe, less one final line break. */
export async function readHidden(what: string): Promise<string> {
  if (process.stdin.isTTY) return askUnseen(`${what} (hidden): `);
  return (await readTextFile(STANDARD_INPUT)).text.replace(/\r?\n$/, "");
}
