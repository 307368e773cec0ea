import { type FocusEvent, type ReactNode, useRef } from "react";
import { asObject } from "../registry/draft";
import { useField } from "../registry/draft-context";

type TextControl = HTMLInputElement | HTMLTextAreaElement;

const KEYS_OFFERED = 8;

/** Offers a step's variables under its controls. One goes in at the caret of the control that was last in use. */
export function WithVariables({ names, children }: { names: string[]; children: ReactNode }): ReactNode {
  const keys = Object.keys(asObject(useField("blackboard").value)).slice(0, KEYS_OFFERED);
  const area = useRef<HTMLDivElement>(null);
  const lastUsed = useRef<TextControl | null>(null);

  function remember({ target }: FocusEvent): void {
    if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) lastUsed.current = target;
  }

  function insert(text: string): void {
    const used = lastUsed.current?.isConnected ? lastUsed.current : null;
    const control = used ?? area.current?.querySelector<TextControl>("textarea, input");
    if (!control) return;
    const end = control.value.length;
    control.focus();
    control.setRangeText(text, used?.selectionStart ?? end, used?.selectionEnd ?? end, "end");
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  return (
    // A problem here often begins with a variable, which a capital letter would misquote.
    <div
      ref={area}
      onFocusCapture={remember}
      className="flex min-w-0 flex-col gap-2 [&_[role=alert]]:first-letter:normal-case"
    >
      {children}
      <div className="flex flex-wrap items-center gap-1 text-xs">
        <span className="mr-0.5 text-faint">Insert</span>
        {["task", ...names, ...keys.map((key) => `blackboard.${key}`)].map((name) => (
          <button
            key={name}
            type="button"
            onClick={() => insert(`{{ ${name} }}`)}
            className="h-6 max-w-full truncate rounded bg-hover px-1.5 font-mono text-muted hover:text-ink"
          >
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}
