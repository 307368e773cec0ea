import { X } from "lucide-react";
import type { ReactNode } from "react";
import { asList, asText } from "../registry/draft";
import { useDraft, useField } from "../registry/draft-context";
import { ChoiceField, NumberField } from "../registry/fields";
import { AddButton, FieldRow } from "../registry/form-layout";
import { IconButton } from "../ui/button";
import { Input } from "../ui/field";
import { AgentsField } from "./agents-field";
import { Fault } from "./fault";

const WEIGHTINGS = { equal: "One vote each", trust: "By each agent's trust" };

function Option({ index, onRemove }: { index: number; onRemove: () => void }): ReactNode {
  const { value, set, error } = useField(["options", index]);
  const fault = useDraft().attempted || value ? error : undefined;
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center gap-1">
        <Input
          aria-label={`Option ${index + 1}`}
          aria-invalid={Boolean(fault)}
          value={asText(value)}
          onChange={(event) => set(event.target.value)}
        />
        <IconButton icon={X} label={`Remove option ${index + 1}`} onClick={onRemove} />
      </div>
      <Fault>{fault}</Fault>
    </div>
  );
}

function Options(): ReactNode {
  const { value, set } = useField("options");
  const { problems } = useDraft();
  const options = asList(value);
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="font-medium">Options</legend>
      <p className="text-faint text-xs">
        {options.length > 0
          ? "A ballot that names none of these is an abstention."
          : "With none, agents answer freely and equal answers are counted together."}
      </p>
      <div className="grid gap-x-3 gap-y-2 empty:hidden sm:grid-cols-2">
        {[...options.keys()].map((index) => (
          <Option
            key={index}
            index={index}
            onRemove={() => set(options.length > 1 ? options.toSpliced(index, 1) : undefined)}
          />
        ))}
      </div>
      <Fault>{problems.find(({ path }) => path === "options")?.message}</Fault>
      <AddButton
        noun={options.length > 0 ? "option" : "options"}
        onClick={() => set(options.length > 0 ? [...options, ""] : ["", ""])}
      />
    </fieldset>
  );
}

export function VotingFields(): ReactNode {
  return (
    <>
      <AgentsField label="Voters" />
      <Options />
      <FieldRow>
        <NumberField path="quorum" label="Quorum" placeholder="More than half" hint="How many ballots must count." />
        <ChoiceField path="weighting" label="Weighting" options={WEIGHTINGS} fallback="equal" />
      </FieldRow>
    </>
  );
}
