import { Play } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { Agent } from "@/server/contract/agent";
import { problemAt, problemsOf } from "../data/errors";
import { useUrlState } from "../data/url-state";
import { Button } from "../ui/button";
import { Field, Input, Textarea } from "../ui/field";
import { ErrorNotice } from "../ui/states";
import { type LabelRow, LabelsEditor } from "./labels-editor";
import { type Step, StepPicker } from "./step-picker";
import { useStartRun } from "./use-start-run";

export function LaunchForm({ agents }: { agents: Agent[] }): ReactNode {
  const [linked] = useUrlState("agent");
  const [task, setTask] = useState("");
  const [step, setStep] = useState<Step>(() => ({ agent: agents.find(({ name }) => name === linked)?.name }));
  const [priority, setPriority] = useState("5");
  const [labels, setLabels] = useState<LabelRow[]>([]);
  const start = useStartRun();
  const problems = problemsOf(start.error);
  const twice = labels.find((row, index) => row.name && labels.findIndex(({ name }) => name === row.name) < index);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (twice) return;
    start.mutate({
      task,
      ...step,
      priority: Number(priority),
      labels: Object.fromEntries(labels.map(({ name, value }) => [name, value])),
    });
  }

  return (
    <form
      onSubmit={submit}
      onKeyDown={(event) =>
        event.key === "Enter" && (event.metaKey || event.ctrlKey) && event.currentTarget.requestSubmit()
      }
      className="flex flex-col gap-4"
    >
      <Field label="Task" error={problemAt(problems, "task")}>
        <Textarea
          rows={4}
          required
          autoFocus
          placeholder="What should be done?"
          value={task}
          onChange={(event) => setTask(event.target.value)}
        />
      </Field>
      <div className="grid gap-4 sm:grid-cols-[1fr_11rem]">
        <StepPicker
          agents={agents}
          value={step}
          onChange={setStep}
          error={problemAt(problems, "agent") ?? problemAt(problems, "capability")}
        />
        <Field label="Priority" hint="0 to 10. Higher goes first." error={problemAt(problems, "priority")}>
          <Input
            type="number"
            min={0}
            max={10}
            required
            value={priority}
            onChange={(event) => setPriority(event.target.value)}
          />
        </Field>
      </div>
      <LabelsEditor
        rows={labels}
        onChange={setLabels}
        error={twice ? `Two labels are named "${twice.name}".` : problemAt(problems, "labels")}
      />
      {problems.length === 0 && <ErrorNotice error={start.error} />}
      <div className="flex justify-end border-t pt-4">
        <Button type="submit" variant="primary" icon={Play} busy={start.isPending || start.isSuccess}>
          Start run
        </Button>
      </div>
    </form>
  );
}
