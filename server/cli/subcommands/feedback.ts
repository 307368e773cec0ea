import type { Command } from "commander";
import type { Run } from "@/server/contract/runs";
import { connect, route } from "../client";
import { choiceArgument, clientCommand } from "../options";
import { type Format, print, report } from "../terminal";

type Options = Format & { comment?: string; delegation?: string };

async function feedback(id: string, rating: string, options: Options): Promise<void> {
  const { comment, delegation: delegationId } = options;
  const run = await connect().send<Run>("POST", route`/runs/${id}/feedback`, {
    ok: rating === "good",
    comment,
    delegationId,
  });
  report(options, run, () => print(`Marked the ${delegationId ? "delegation" : "run"} as ${rating}.`));
}

export function addFeedback(program: Command): void {
  clientCommand(program, "feedback", "say what really came of a run; it counts in trust and reports", [
    'watchbill feedback RUN bad -m "It refunded the wrong order"',
  ])
    .argument("<run>", "the run's id")
    .addArgument(choiceArgument("<rating>", "how the work turned out", ["good", "bad"]))
    .option("-m, --comment <text>", "kept in the record, with your name")
    .option("--delegation <id>", "only this delegation, in place of the work that the run ended with")
    .action(feedback);
}
