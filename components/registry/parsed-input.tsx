"use client";

import { type ComponentProps, type ReactNode, useState } from "react";
import { Input } from "../ui/field";

type ParsedInputProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  text: string;
  /** Takes the text into the draft, or returns why it cannot. */
  onText: (text: string) => string | undefined;
};

/** For a value whose text passes through states that the draft cannot hold. A refused text stops the form. */
export function ParsedInput({ text, onText, ...props }: ParsedInputProps): ReactNode {
  const [typing, setTyping] = useState<{ text: string; fault?: string } | null>(null);
  return (
    <div className="min-w-0">
      <Input
        {...props}
        {...(typing?.fault && { "aria-invalid": true })}
        ref={(input) => input?.setCustomValidity(typing?.fault ?? "")}
        spellCheck={false}
        value={typing?.text ?? text}
        onChange={({ target }) => setTyping({ text: target.value, fault: onText(target.value) })}
        onBlur={() => !typing?.fault && setTyping(null)}
      />
      {typing?.fault && (
        <p role="alert" className="mt-1.5 text-bad text-xs">
          {typing.fault}
        </p>
      )}
    </div>
  );
}

export function keyFault(name: string, current: string, taken: readonly string[]): string | undefined {
  if (name === "") return "Needs a name";
  return name !== current && taken.includes(name) ? "Already in this list" : undefined;
}
