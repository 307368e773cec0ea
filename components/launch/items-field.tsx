import { useMutation } from "@tanstack/react-query";
import { FileText, Upload, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { decodeText } from "@/server/contract/decode-text";
import type { Problem } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import { ITEM_FORMATS, type ItemFormat } from "@/server/contract/read-items";
import { useDraft } from "../registry/draft-context";
import { Button, IconButton } from "../ui/button";
import { Field, Select, Textarea } from "../ui/field";
import { plural } from "../ui/format";
import { ErrorNotice, Notice } from "../ui/states";
import type { ItemReading, ItemSource } from "./item-source";
import { ItemsPreview } from "./items-preview";

const FORMAT_NAMES: Record<ItemFormat, string> = { json: "JSON", jsonl: "JSON Lines", csv: "CSV", lines: "One a line" };

/** A browser lays out all of a text area's text, which makes the whole form slow. Longer text is shown on request. */
const FOLDED_ABOVE_CHARS = 20_000;
const PROBLEMS_SHOWN = 5;

async function readFile(file: File): Promise<ItemSource> {
  if (file.size > LIMITS.bodyBytes) {
    throw new Error(`${file.name} is over the ${LIMITS.bodyBytes / 2 ** 20} MiB that one run takes. Split the file.`);
  }
  return { text: decodeText(new Uint8Array(await file.arrayBuffer())), fileName: file.name };
}

function describe({ path, line, message }: Problem): string {
  const index = /^items\.(\d+)/.exec(path)?.[1];
  if (index) return `Item ${Number(index) + 1}: ${message}`;
  return line ? `Line ${line}: ${message}` : message;
}

type ItemsFieldProps = { source: ItemSource; reading: ItemReading; onChange: (source: ItemSource) => void };

export function ItemsField({ source, reading, onChange }: ItemsFieldProps): ReactNode {
  const { problems, attempted } = useDraft();
  const chooser = useRef<HTMLInputElement>(null);
  const [unfolded, setUnfolded] = useState(false);
  const upload = useMutation({ mutationFn: readFile, onSuccess: replace });
  const { text, fileName, format } = source;
  const isFolded = !unfolded && (text.length > FOLDED_ABOVE_CHARS || fileName !== undefined);
  const isBlank = text === "" && !fileName;
  const refused = problems.filter(({ path }) => /^items(\.|$)/.test(path));
  const faults = reading.problems.length > 0 ? reading.problems : refused;

  function replace(next: ItemSource): void {
    setUnfolded(false);
    onChange(next);
  }

  return (
    <div className="flex flex-col gap-2">
      <Field
        label="Items"
        aside={
          <output className="font-medium text-ink tabular-nums">
            {reading.items.length > 0 && plural(reading.items.length, "item")}
          </output>
        }
        error={isBlank && attempted ? "Paste the items, or upload a file." : undefined}
      >
        {isFolded ? (
          <div className="flex items-center gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
            <FileText className="text-muted" />
            <span className="flex-1 truncate">{fileName ?? plural(text.length, "character")}</span>
            <Button size="sm" variant="ghost" onClick={() => setUnfolded(true)}>
              Edit as text
            </Button>
            <IconButton icon={X} label="Remove the items" onClick={() => replace({ text: "" })} />
          </div>
        ) : (
          <Textarea
            rows={4}
            spellCheck={false}
            wrap="off"
            className="max-h-48! font-mono"
            placeholder="Paste CSV, JSON, JSON Lines, or one item a line"
            value={text}
            onChange={({ target }) => onChange({ ...source, text: target.value })}
            onPaste={(event) => {
              const pasted = event.clipboardData.getData("text");
              if (text !== "" || pasted.length <= FOLDED_ABOVE_CHARS) return;
              event.preventDefault();
              replace({ text: pasted });
            }}
          />
        )}
      </Field>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Button icon={Upload} busy={upload.isPending} onClick={() => chooser.current?.click()}>
          Upload a file
        </Button>
        <input
          ref={chooser}
          type="file"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) upload.mutate(target.files[0]);
            // Otherwise choosing the same file again, once it has been mended, would change nothing.
            target.value = "";
          }}
        />
        {!isBlank && (
          <Select
            aria-label="Format"
            value={format ?? ""}
            onChange={({ target }) => onChange({ ...source, format: ITEM_FORMATS.find((it) => it === target.value) })}
          >
            <option value="">
              {format || reading.problems.length > 0
                ? "Detect the format"
                : `Detected: ${FORMAT_NAMES[reading.format]}`}
            </option>
            {ITEM_FORMATS.map((it) => (
              <option key={it} value={it}>
                {FORMAT_NAMES[it]}
              </option>
            ))}
          </Select>
        )}
      </div>
      <ErrorNotice error={upload.error} />
      {!isBlank && faults.length > 0 && (
        <Notice tone="bad">
          {[...new Set(faults.slice(0, PROBLEMS_SHOWN).map(describe))].map((fault) => (
            <p key={fault}>{fault}</p>
          ))}
          {faults.length > PROBLEMS_SHOWN && <p>There are more after these.</p>}
        </Notice>
      )}
      {reading.items.length > 0 && <ItemsPreview items={reading.items} />}
    </div>
  );
}
