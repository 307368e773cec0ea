import { Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "@/server/contract/values";
import { asObject, asText, inside, type Path } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { useResources } from "../registry/queries";
import { Button, IconButton } from "../ui/button";
import { ErrorNotice, Skeleton } from "../ui/states";
import { StepTask } from "./step-fields";
import { type ListedStep, StepList } from "./step-list";
import { StepPicker } from "./step-picker";
import { ToolArguments } from "./tool-arguments";

type ActionProps = { path: Path; label: string; variables: string[]; fallback: string };

function Action({ path, label, variables, fallback }: ActionProps): ReactNode {
  const tools = useResources("Tool");
  const { value, set } = useField(path);
  const action = asObject(value);
  const tool = asText(action.tool);
  // What was typed for each tool, and under "" for an agent, in case the step goes back to it.
  const [earlier] = useState(() => new Map<string, JsonObject>());
  if (!tools.data) return tools.error ? <ErrorNotice error={tools.error} /> : <Skeleton className="h-36" />;

  function onSwitch(next: string | undefined): void {
    earlier.set(tool, action);
    set(earlier.get(next ?? "") ?? (next ? { tool: next, args: {} } : {}));
  }
  const schema = tools.data.find(({ name }) => name === tool)?.inputSchema ?? {};
  return (
    <>
      <StepPicker path={path} label={label} tools={tools.data} onSwitch={onSwitch} />
      {tool ? (
        <ToolArguments key={tool} path={inside(path, "args")} schema={schema} variables={variables} />
      ) : (
        <StepTask path={path} variables={variables} fallback={fallback} />
      )}
    </>
  );
}

function SagaStep({ path, name, variables }: ListedStep): ReactNode {
  const compensation = useField(inside(path, "compensation"));
  return (
    <>
      <fieldset aria-label="Action" className="flex min-w-0 flex-col gap-3">
        <Action
          path={inside(path, "action")}
          label="Done by"
          variables={variables}
          fallback={variables.length > 0 ? "the task, and the previous output" : "the task"}
        />
      </fieldset>
      {compensation.value ? (
        <fieldset aria-label="Compensation" className="flex min-w-0 flex-col gap-3 border-t border-dashed pt-2">
          <div className="flex items-center gap-2 text-muted">
            <Undo2 className="size-3.5" />
            <p className="flex-1">
              <span className="mr-2 font-semibold text-ink">Compensation</span>Runs if a later step fails. Here{" "}
              <code className="font-mono text-xs">previous</code> is this step's result.
            </p>
            <IconButton icon={X} label="Remove compensation" onClick={() => compensation.set(undefined)} />
          </div>
          <Action
            path={inside(path, "compensation")}
            label="Undone by"
            variables={[...new Set(["previous", ...variables, ...(name ? [`steps.${name}`] : [])])]}
            fallback="a request to undo this step, and its result"
          />
        </fieldset>
      ) : (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-t border-dashed pt-3">
          <Button size="sm" icon={Undo2} onClick={() => compensation.set({})}>
            Add compensation
          </Button>
          <span className="text-faint text-xs">Without one, this step stands if a later one fails.</span>
        </div>
      )}
    </>
  );
}

export function SagaFields(): ReactNode {
  return <StepList blank={{ action: {} }}>{(step) => <SagaStep {...step} />}</StepList>;
}
