import { RadioGroup } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { Pattern } from "@/server/contract/run-request";
import { PatternGlyph } from "./pattern-glyph";
import { isPattern, PATTERNS } from "./patterns";

export function PatternPicker({ value, onChange }: { value: Pattern; onChange: (next: Pattern) => void }): ReactNode {
  const [pointedAt, setPointedAt] = useState<Pattern | null>(null);
  return (
    <div className="flex flex-col gap-2">
      <RadioGroup.Root
        aria-label="Pattern"
        value={value}
        onValueChange={(next) => isPattern(next) && onChange(next)}
        onPointerLeave={() => setPointedAt(null)}
        onKeyDown={() => setPointedAt(null)}
        className="grid grid-cols-4 gap-0.5 rounded-lg bg-hover p-0.5 sm:grid-cols-7"
      >
        {Object.keys(PATTERNS)
          .filter(isPattern)
          .map((pattern) => (
            <RadioGroup.Item
              key={pattern}
              value={pattern}
              aria-description={PATTERNS[pattern].line}
              onPointerEnter={() => setPointedAt(pattern)}
              className="flex flex-col items-center gap-1 whitespace-nowrap rounded-md pt-2 pb-1.5 font-medium text-muted text-xs -outline-offset-2 hover:text-ink data-[state=checked]:bg-surface data-[state=checked]:text-ink data-[state=checked]:shadow-xs data-[state=checked]:ring data-[state=checked]:ring-line-strong"
            >
              <PatternGlyph pattern={pattern} />
              {PATTERNS[pattern].label}
            </RadioGroup.Item>
          ))}
      </RadioGroup.Root>
      <p className="text-muted max-sm:min-h-10">{PATTERNS[pointedAt ?? value].line}</p>
    </div>
  );
}
