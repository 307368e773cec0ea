import type { Command } from "commander";
import type { Calibration, Spread } from "@/server/contract/calibration";
import { connect, route } from "../client";
import { counted } from "../layout";
import { clientCommand } from "../options";
import { type Format, note, print, report } from "../terminal";

function describeSpread({ limit, current, suggested, values }: Spread): string {
  const change = suggested === current ? `stays ${current ?? "unset"}` : `${current} -> ${suggested}`;
  return `  ${limit}: ${change} (${values.length > 0 ? `good runs: ${values[0]} to ${values.at(-1)}` : "no readings"})`;
}

function explain(agent: string, { resource, evidence: { runs, runsToTighten, basedOn, limits } }: Calibration): void {
  if (runs === 0) {
    note(`${agent} has no good runs yet, so this is a copy of the set ${basedOn}.`);
    return;
  }
  note(`Drafted from ${counted(runs, "good run")}, starting from the set ${basedOn}:`);
  for (const spread of limits) note(describeSpread(spread));
  if (runs < runsToTighten) note(`With fewer than ${runsToTighten} good runs, a limit is only ever loosened.`);
  const naming = resource.name === basedOn ? "" : `, and give ${agent} "thresholds: ${resource.name}"`;
  note(`Nothing was stored. To use the draft, apply it${naming}.`);
}

async function calibrate(agent: string, options: Format): Promise<void> {
  const calibration = await connect().send<Calibration>("POST", route`/agents/${agent}/calibrate`, {});
  // Loaded here, because it would slow the start of every other command.
  const { stringify } = await import("yaml");
  report(options, calibration, () => {
    print(stringify(calibration.resource, { lineWidth: 0 }).trimEnd());
    explain(agent, calibration);
  });
}

export function addCalibrate(program: Command): void {
  clientCommand(program, "calibrate", "draft thresholds from an agent's own good runs, as YAML to apply", [
    "watchbill calibrate refund-clerk > thresholds.yaml",
  ])
    .argument("<agent>", "the agent's name")
    .action(calibrate);
}
