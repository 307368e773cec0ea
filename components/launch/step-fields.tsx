import type { ReactNode } from "react";
import { inside, type Path } from "../registry/draft";
import { TextField } from "../registry/fields";
import { StepPicker } from "./step-picker";
import { WithVariables } from "./variables";

type StepProps = {
  path: Path;
  variables: string[];
  /** What the agent is given when the step has no task of its own. */
  fallback: string;
};

export function StepTask({ path, variables, fallback }: StepProps): ReactNode {
  return (
    <WithVariables names={variables}>
      <TextField path={inside(path, "task")} label="Instructions" rows={2} placeholder={`If empty: ${fallback}`} />
    </WithVariables>
  );
}

/** A step that a pattern has exactly one of. */
export function NamedStep({ title, about, ...step }: StepProps & { title: string; about: string }): ReactNode {
  return (
    <fieldset aria-label={title} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-sunken p-3">
      <p className="text-muted">
        <span className="mr-2 font-semibold text-ink">{title}</span>
        {about}
      </p>
      <StepPicker path={step.path} label="Done by" />
      <StepTask {...step} />
    </fieldset>
  );
}
