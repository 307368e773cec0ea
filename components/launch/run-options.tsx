import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Pattern } from "@/server/contract/run-request";
import { problemAt } from "../data/errors";
import { useDraft } from "../registry/draft-context";
import { EntriesField, ValueField } from "../registry/entries-field";
import { ChoiceField, NumberField } from "../registry/fields";
import { ThresholdsField } from "../thresholds/thresholds-field";
import { Button } from "../ui/button";
import { LabelsEditor } from "./labels-editor";
import { OutputSchemaField } from "./output-schema-field";
import { type LabelRow, takesOutputSchema } from "./run-draft";

const SETTINGS = { priority: "Priority", thresholds: "Thresholds", review: "Review", budget: "Budget" };
const REVIEWS = { "": "When the agent or its trust calls for it", always: "Always, before the output is delivered" };

function Offer({ noun, onClick }: { noun: string; onClick: () => void }): ReactNode {
  return (
    <Button size="sm" variant="ghost" icon={Plus} aria-label={`Add ${noun.toLowerCase()}`} onClick={onClick}>
      {noun}
    </Button>
  );
}

type RunOptionsProps = { pattern: Pattern; labels: LabelRow[]; onLabels: (rows: LabelRow[]) => void };

/** What every pattern takes. An option is a small button until it is wanted, and one that is set is always in view. */
export function RunOptions({ pattern, labels, onLabels }: RunOptionsProps): ReactNode {
  const { value, change, problems } = useDraft();
  const [open, setOpen] = useState(() => Object.keys(value));
  const hasBlackboard = Object.keys(value.blackboard ?? {}).length > 0;
  return (
    <>
      <div className="grid gap-x-3 gap-y-4 empty:hidden sm:grid-cols-2">
        {open.includes("priority") && (
          <NumberField path="priority" label="Priority" placeholder="5" hint="0 to 10. Higher goes first." />
        )}
        {open.includes("thresholds") && <ThresholdsField unchosen="Each agent's own set" />}
        {open.includes("review") && <ChoiceField path="review" label="Review by a person" options={REVIEWS} />}
        {open.includes("budget") && (
          <div className="grid grid-cols-2 gap-3">
            <NumberField path="budget.tokens" label="Budget in tokens" placeholder="No limit" />
            <NumberField path="budget.usd" label="Budget in USD" placeholder="No limit" />
          </div>
        )}
      </div>
      {open.includes("outputSchema") && <OutputSchemaField applies={takesOutputSchema(pattern)} />}
      {labels.length > 0 && <LabelsEditor rows={labels} onChange={onLabels} error={problemAt(problems, "labels")} />}
      {hasBlackboard && (
        <fieldset className="flex min-w-0 flex-col gap-2">
          <legend className="font-medium">Blackboard</legend>
          <p className="text-faint text-xs">What it holds at the start. Steps and agents can read these entries.</p>
          <EntriesField path="blackboard" noun="key" firstName="note">
            {(entry) => <ValueField path={entry} />}
          </EntriesField>
        </fieldset>
      )}
      <div className="-mx-2 flex flex-wrap empty:hidden">
        {Object.entries(SETTINGS).map(
          ([key, noun]) =>
            !open.includes(key) && <Offer key={key} noun={noun} onClick={() => setOpen([...open, key])} />,
        )}
        {takesOutputSchema(pattern) && !open.includes("outputSchema") && (
          <Offer noun="Output schema" onClick={() => setOpen([...open, "outputSchema"])} />
        )}
        {labels.length === 0 && <Offer noun="Label" onClick={() => onLabels([{ id: 0, name: "", value: "" }])} />}
        {!hasBlackboard && <Offer noun="Blackboard entry" onClick={() => change("blackboard", { note: "" })} />}
      </div>
    </>
  );
}
