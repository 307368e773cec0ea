import { ArrowDown, ArrowUp, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LIMITS } from "@/server/contract/limits";
import type { JsonObject } from "@/server/contract/values";
import { asList, asText, freeName, type Path, valueAt } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { AddButton } from "../registry/form-layout";
import { IconButton } from "../ui/button";
import { Input } from "../ui/field";
import { Fault } from "./fault";

/** `variables` are those that the steps before this one give it. */
export type ListedStep = { path: Path; name: string; variables: string[] };

const EARLIER_STEPS_OFFERED = 8;

function swapped<Item>(items: Item[], upper: number): Item[] {
  return items.toSpliced(upper, 2, ...items.slice(upper, upper + 2).reverse());
}

function StepHeader({ index, children }: { index: number; children: ReactNode }): ReactNode {
  const { value, set, error } = useField(["steps", index, "name"]);
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center gap-2">
        <span className="flex size-6 shrink-0 items-center justify-center rounded-full bg-ink font-medium text-surface text-xs tabular-nums">
          {index + 1}
        </span>
        <Input
          aria-label="Step name"
          aria-invalid={Boolean(error)}
          placeholder="Name"
          spellCheck={false}
          className="max-w-56 font-mono"
          value={asText(value)}
          onChange={(event) => set(event.target.value || undefined)}
        />
        <div className="ml-auto flex">{children}</div>
      </div>
      <Fault>{error}</Fault>
    </div>
  );
}

type StepListProps = { blank: JsonObject; children: (step: ListedStep) => ReactNode };

export function StepList({ blank, children }: StepListProps): ReactNode {
  const { value, set } = useField("steps");
  const steps = asList(value);
  const names = steps.map((step) => asText(valueAt(step, "name")));
  // Names change, so these are what lets focus and half-typed text move with a step.
  const [ids, setIds] = useState(() => [...steps.keys()]);

  function swap(upper: number): void {
    set(swapped(steps, upper));
    setIds(swapped(ids, upper));
  }
  function remove(index: number): void {
    set(steps.toSpliced(index, 1));
    setIds(ids.toSpliced(index, 1));
  }
  function add(): void {
    set([...steps, { name: freeName(`step-${steps.length + 1}`, names), ...blank }]);
    setIds([...ids, Math.max(...ids) + 1]);
  }
  function variablesAt(index: number): string[] {
    const earlier = [...new Set(names.slice(0, index).filter(Boolean))].slice(-EARLIER_STEPS_OFFERED);
    return index === 0 ? [] : ["previous", ...earlier.map((name) => `steps.${name}`)];
  }

  return (
    <div className="flex flex-col gap-3">
      {names.map((name, index) => (
        <fieldset
          key={ids[index]}
          aria-label={`Step ${index + 1}`}
          className="relative flex min-w-0 flex-col gap-3 rounded-lg border bg-sunken p-3 after:absolute after:top-full after:left-6 after:h-3.25 after:border-line-strong after:border-l"
        >
          <StepHeader index={index}>
            <IconButton icon={ArrowUp} label="Move up" disabled={index === 0} onClick={() => swap(index - 1)} />
            <IconButton
              icon={ArrowDown}
              label="Move down"
              disabled={index === steps.length - 1}
              onClick={() => swap(index)}
            />
            <IconButton icon={Trash2} label="Remove step" disabled={steps.length === 1} onClick={() => remove(index)} />
          </StepHeader>
          {children({ path: ["steps", index], name, variables: variablesAt(index) })}
        </fieldset>
      ))}
      {steps.length < LIMITS.stepsPerRun && <AddButton noun="step" onClick={add} />}
    </div>
  );
}
