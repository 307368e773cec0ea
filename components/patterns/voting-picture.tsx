import clsx from "clsx";
import { CircleCheck, CircleMinus } from "lucide-react";
import type { ReactNode } from "react";
import type { Step } from "@/server/contract/steps";
import { Badge } from "../ui/badge";
import { formatScore, plural } from "../ui/format";
import { Untrusted } from "../ui/text";
import { Picture, type PictureProps, SideBySide, useScene } from "./picture";
import { StepCard } from "./step-card";
import { type Tally, tallyOf } from "./tally";

function Ballot({ step, weighted }: { step: Step; weighted: boolean }): ReactNode {
  if (!step.ballot) return <StepCard step={step} />;
  const { option, weight } = step.ballot;
  const status =
    option === null ? (
      <Badge icon={CircleMinus}>{step.failure ? "Abstained: no reply" : "Abstained: no clear choice"}</Badge>
    ) : (
      <span className="flex min-w-0 items-center gap-2 tabular-nums">
        {weighted && <span className="whitespace-nowrap">weight {formatScore(weight)}</span>}
        <span className="truncate rounded bg-hover px-1.5 font-medium text-ink leading-5">
          <Untrusted text={option} />
        </span>
      </span>
    );
  return <StepCard step={step} status={status} chars={200} />;
}

function Bars({ tally, weighted }: { tally: Tally; weighted: boolean }): ReactNode {
  const { run } = useScene();
  // Ballots still out keep their room, so that a bar never shrinks as others come in.
  const out = tally.ballots.filter(({ ballot }) => !ballot).length;
  const whole = tally.ballots.reduce((sum, { ballot }) => sum + (ballot?.weight ?? 0), out) || 1;
  return (
    <ul aria-label="Tally" className="flex flex-col gap-2.5 px-3 py-3 empty:hidden">
      {tally.options.map(({ option, weight, ballots }) => {
        const won = run.status === "succeeded" && run.output === option;
        return (
          <li key={option} className="flex flex-col gap-1">
            <div className="flex items-center gap-2">
              <span className="wrap-anywhere min-w-0 font-medium">
                <Untrusted text={option} />
              </span>
              {won && (
                <Badge tone="good" icon={CircleCheck}>
                  {tally.ruling ? "Chosen by a person" : "Winner"}
                </Badge>
              )}
              <span className="ml-auto whitespace-nowrap text-muted tabular-nums">
                {weighted && `${formatScore(weight)} from `}
                {plural(ballots, "ballot")}
              </span>
            </div>
            <div className="h-2 rounded-full bg-hover">
              <div
                className={clsx("h-full rounded-full motion-safe:transition-[width]", won ? "bg-good" : "bg-faint")}
                style={{ width: `${(weight / whole) * 100}%` }}
              />
            </div>
          </li>
        );
      })}
    </ul>
  );
}

export function VotingPicture({ request, steps }: PictureProps<"voting">): ReactNode {
  const tally = tallyOf(request, steps);
  const { ballots, counted, abstentions, quorum, ruling, timesHeld } = tally;
  const weighted = request.weighting === "trust";
  const summary = [
    `${counted + abstentions} of ${plural(ballots.length, "ballot")} in.`,
    ruling && (counted < quorum ? "Too few could be counted." : "It is a tie."),
    ruling?.status === "active" && "A person must rule.",
    timesHeld > 1 && `Held ${timesHeld} times; this is the latest.`,
  ];
  return (
    <Picture title="Vote" summary={summary.filter(Boolean).join(" ")}>
      <div className="divide-y overflow-clip rounded-lg border">
        {tally.options.length > 0 && <Bars tally={tally} weighted={weighted} />}
        <p className="flex flex-wrap gap-x-5 gap-y-0.5 bg-sunken px-3 py-2 text-muted text-xs tabular-nums">
          <span className={clsx(ruling && counted < quorum && "font-medium text-warn")}>
            Quorum {counted >= quorum ? "met" : "not met"}: {counted} counted, {quorum} needed
          </span>
          <span>{plural(abstentions, "abstention")}</span>
          <span>{weighted ? "Each ballot weighs its agent's trust" : "Every ballot weighs the same"}</span>
        </p>
      </div>
      <SideBySide label="Ballots">
        {ballots.map((step) => (
          <li key={step.id} className="min-w-0">
            <Ballot step={step} weighted={weighted} />
          </li>
        ))}
      </SideBySide>
    </Picture>
  );
}
