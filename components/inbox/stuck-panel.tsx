import { type ReactNode, useRef, useState } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { problemAt, problemsOf } from "../data/errors";
import { useShortcuts } from "../data/shortcuts";
import { UndoRulingPanel, VoteRulingPanel } from "../patterns/ruling-panels";
import { useRuling } from "../patterns/use-ruling";
import { Field, Textarea } from "../ui/field";
import { ErrorNotice, Skeleton } from "../ui/states";
import { AgentSelect } from "./agent-select";
import { DecisionBar } from "./decision-bar";
import type { DecisionControl } from "./use-decision";

type PanelProps = { item: Escalation; control: DecisionControl };

function StuckWorkPanel({ item, control }: PanelProps): ReactNode {
  const [agent, setAgent] = useState("");
  const [answer, setAnswer] = useState("");
  const answerField = useRef<HTMLTextAreaElement>(null);
  useShortcuts({ e: () => answerField.current?.focus() }, control.shortcuts);
  const answered = answer.trim() !== "";
  const agentProblem = problemAt(problemsOf(control.error), "agent");
  return (
    <>
      <Field
        label="Retry with"
        error={agentProblem?.replace(/^is /, "An agent is ")}
        hint={
          item.agent
            ? "The router prefers an agent that has not tried yet, and otherwise asks the last one again."
            : "Name an agent, or register one that fits and let the router look again."
        }
      >
        <AgentSelect
          value={agent}
          onChange={(next) => {
            setAgent(next);
            control.clearError();
          }}
        />
      </Field>
      <Field label="Or answer it yourself">
        <Textarea
          ref={answerField}
          rows={2}
          placeholder="Delivered in place of an agent's output"
          value={answer}
          onChange={(event) => setAnswer(event.target.value)}
        />
      </Field>
      <DecisionBar
        control={control}
        commentHint="On a retry, the agent reads it too"
        choices={[
          {
            decision: "reject",
            label: "Reject",
            variant: "danger",
            choose: () => control.send({ decision: "reject" }),
          },
          {
            decision: "retry",
            label: "Retry",
            variant: answered ? "secondary" : "primary",
            choose: () => control.send({ decision: "retry", agent: agent || undefined }),
          },
          {
            decision: "approve",
            label: "Send answer",
            variant: answered ? "primary" : "secondary",
            disabled: !answered,
            choose: () => control.send({ decision: "approve", output: answer }),
          },
        ]}
      >
        {!agentProblem && <ErrorNotice error={control.error} />}
      </DecisionBar>
    </>
  );
}

export function StuckPanel({ item, control }: PanelProps): ReactNode {
  const { ruling, error } = useRuling(item);
  if (ruling === undefined) return error ? <ErrorNotice error={error} /> : <Skeleton className="h-44" />;
  if (ruling === null) return <StuckWorkPanel item={item} control={control} />;
  if (ruling.about === "vote") return <VoteRulingPanel item={item} control={control} />;
  return <UndoRulingPanel step={ruling.step} byAgent={ruling.byAgent} control={control} />;
}
