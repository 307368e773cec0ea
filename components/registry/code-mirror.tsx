"use client";

import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { tags } from "@lezer/highlight";
import ReactCodeMirror, { EditorView } from "@uiw/react-codemirror";
import { type ReactNode, useEffect, useState } from "react";
import type { Problem } from "@/server/contract/errors";

const THEME = EditorView.theme({
  "&": { color: "var(--color-ink)", background: "var(--color-sunken)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--color-ink)" },
  ".cm-gutters": { background: "transparent", color: "var(--color-faint)", border: "none" },
  ".cm-placeholder": { color: "var(--color-faint)" },
  ".cm-tooltip": { background: "var(--color-raised)", border: "1px solid var(--color-line-strong)" },
});

const COLOURS = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: "var(--color-info)" },
  { tag: [tags.comment, tags.meta, tags.separator], color: "var(--color-faint)" },
]);

const EXTENSIONS = [
  yaml(),
  syntaxHighlighting(COLOURS),
  lintGutter(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "YAML" }),
];

const SETUP = {
  foldGutter: false,
  drawSelection: false,
  autocompletion: false,
  searchKeymap: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
  highlightSelectionMatches: false,
};

type CodeMirrorProps = { text: string; problems?: Problem[]; placeholder?: string; onChange?: (text: string) => void };

export default function CodeMirror({ text, problems, placeholder, onChange }: CodeMirrorProps): ReactNode {
  const [view, setView] = useState<EditorView>();
  useEffect(() => {
    if (!view) return;
    const { doc } = view.state;
    const marks = (problems ?? []).flatMap(({ line, message }) => {
      if (!line) return [];
      const { from, to } = doc.line(Math.min(line, doc.lines));
      return { from, to, message, severity: "error" as const };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, problems]);
  return (
    <ReactCodeMirror
      value={text}
      onChange={onChange}
      readOnly={!onChange}
      placeholder={placeholder}
      minHeight="16rem"
      theme={THEME}
      extensions={EXTENSIONS}
      basicSetup={SETUP}
      indentWithTab={false}
      onCreateEditor={setView}
      className="overflow-hidden rounded-lg border border-line-strong focus-within:border-info max-md:text-[16px]"
    />
  );
}
