import type { ReactNode } from "react";
import { plural } from "../ui/format";
import { Picture, type PictureProps, SideBySide } from "./picture";
import { StepCard } from "./step-card";

function Band({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={label} className="grid gap-x-3 gap-y-1.5 lg:grid-cols-[4.5rem_minmax(0,1fr)]">
      <h3 className="font-medium text-muted lg:pt-2.5">{label}</h3>
      {children}
    </section>
  );
}

export function DebatePicture({ request: { agents, rounds, judge }, steps }: PictureProps<"debate">): ReactNode {
  const verdict = steps.find(({ role }) => role === "verdict");
  const reached = (steps.at(-1)?.stage ?? 0) + 1;
  const seats = agents.map((agent, position) => ({ agent, position }));
  const place = verdict ? `${plural(rounds, "round")}, then a verdict` : `round ${reached} of ${rounds}`;
  return (
    <Picture title="Debate" summary={`${plural(agents.length, "speaker")}, ${place}.`}>
      {Array.from({ length: rounds }, (_, stage) => stage).map((stage) => (
        <Band key={stage} label={`Round ${stage + 1}`}>
          <SideBySide label="Arguments">
            {seats.map(({ agent, position }) => (
              <li key={position} className="min-w-0">
                <StepCard
                  step={steps.find((step) => step.stage === stage && step.position === position)}
                  spec={{ agent }}
                />
              </li>
            ))}
          </SideBySide>
        </Band>
      ))}
      <Band label="Verdict">
        <StepCard step={verdict} spec={judge} chars={1200} />
      </Band>
    </Picture>
  );
}
