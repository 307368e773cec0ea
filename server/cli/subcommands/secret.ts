import { createInterface } from "node:readline";
import type { Command } from "commander";
import { connect, route } from "../client";
import { CommandError, EXIT, misuse } from "../exit";
import { clientCommand, examples } from "../options";
import { readTextFile, STANDARD_INPUT } from "../read-file";
import { type Format, oneLine, print, report } from "../terminal";

const EXAMPLES = ["watchbill secret set model-key", "printenv MODEL_KEY | watchbill secret set model-key"];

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

async function set(name: string, options: Format, command: Command): Promise<void> {
  if (command.args.length > 1 || name.includes("=")) {
    throw misuse("A secret is never taken as an argument, where others can see it: pipe it in, or type it when asked.");
  }
  const client = connect();
  const value = process.stdin.isTTY
    ? await askUnseen(`Value of ${oneLine(name)} (hidden): `)
    : (await readTextFile(STANDARD_INPUT)).text.replace(/\r?\n$/, "");
  const done = await client.send("PUT", route`/secrets/${name}`, { value });
  report(options, done, () => print(`Stored the secret ${name}.`));
}

export function addSecret(program: Command): void {
  const secret = program
    .command("secret")
    .description("store the keys that agents and tools use")
    .addHelpText("after", examples(...EXAMPLES));
  clientCommand(secret, "set", "store or replace a secret, from standard input or a hidden prompt", EXAMPLES)
    .argument("<name>", "what resources call it: { secret: NAME }")
    .allowExcessArguments()
    .action(set);
}
