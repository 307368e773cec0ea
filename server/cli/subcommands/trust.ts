import type { Command } from "commander";
import { connect, route } from "../client";
import { clientCommand, examples } from "../options";
import { type Format, print, report } from "../terminal";

const EXAMPLE = 'watchbill trust reset refund-clerk --reason "It has a new model"';

async function reset(agent: string, options: Format & { reason?: string }): Promise<void> {
  const done = await connect().send("POST", route`/agents/${agent}/trust/reset`, { reason: options.reason });
  report(options, done, () => print(`Reset the trust in ${agent}.`));
}

export function addTrust(program: Command): void {
  const trust = program.command("trust").description("reset an agent's trust").addHelpText("after", examples(EXAMPLE));
  clientCommand(trust, "reset", "forget an agent's trust and its history, in every capability", [EXAMPLE])
    .argument("<agent>", "the agent's name")
    .option("--reason <text>", "kept in the audit log, with your name")
    .action(reset);
}
