"use client";

import { type ReactNode, useState } from "react";
import { excerpt } from "@/server/contract/values";
import { plural } from "./format";
import { CodeBlock, Prose } from "./text";

const SHOWN_CHARS = 1200;

type LongTextProps = { text: string; code?: boolean /** How much shows at first. */; chars?: number };

export function LongText({ text, code, chars = SHOWN_CHARS }: LongTextProps): ReactNode {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : excerpt(text, chars);
  return (
    <div className="min-w-0">
      {code ? <CodeBlock text={shown} /> : <Prose text={shown} />}
      {text.length > chars && (
        <button type="button" className="link mt-1 text-muted text-xs" onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : `Show all ${plural(text.length, "character")}`}
        </button>
      )}
    </div>
  );
}
