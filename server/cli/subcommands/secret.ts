import type { Command } from "commander";
import { connect, route } from "../client";
import { misuse } from "../exit";
import { clientCommand, examples } from "../options";
import { readHidden } from "../read-hidden";
import { type Format, oneLine, print, report } from "../terminal";

const EXAMPLES = ["watchbill secret set model-key", "printenv MODEL_KEY | watchbill secret set model-key"];

async function set(name: string, options: Format, command: Command): Promise<void> {
  if (command.args.length > 1 || name.includes("=")) {
    throw misuse("A secret is never taken as an argument, where others can see it: pipe it in, or type it when asked.");
  }
  const client = connect();
  const value = await readHidden(`Value of ${oneLine(name)}`);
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
