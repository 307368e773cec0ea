import clsx from "clsx";
import { type ComponentProps, type ReactNode, useRef } from "react";
import type { DecisionType } from "@/server/contract/escalations";
import { LIMITS } from "@/server/contract/limits";
import { useShortcuts } from "../data/shortcuts";
import { Button } from "../ui/button";
import { Field, Textarea } from "../ui/field";
import { KeyHint } from "../ui/kbd";
import type { DecisionControl } from "./use-decision";

const KEYS: Record<DecisionType, string> = { approve: "a", reject: "r", retry: "t" };

export type Choice = {
  decision: DecisionType;
  label: string;
  variant?: ComponentProps<typeof Button>["variant"];
  disabled?: boolean;
  choose: () => void;
};

/** `children` stand between the comment and the buttons, where a refusal is seen. */
export function DecisionBar({
  control,
  choices,
  commentHint = "Kept in the record, with your name",
  pinned = true,
  children,
}: {
  control: DecisionControl;
  choices: Choice[];
  commentHint?: string;
  /** On a phone the buttons stay in view, unless something above them must be read first. */
  pinned?: boolean;
  children?: ReactNode;
}): ReactNode {
  const comment = useRef<HTMLTextAreaElement>(null);
  const keys = choices.filter(({ disabled }) => !disabled).map(({ decision, choose }) => [KEYS[decision], choose]);
  useShortcuts({ ...Object.fromEntries(keys), c: () => comment.current?.focus() }, control.shortcuts);
  return (
    <>
      <Field label="Comment" aside="optional">
        <Textarea
          ref={comment}
          rows={1}
          maxLength={LIMITS.commentChars}
          placeholder={commentHint}
          value={control.comment}
          onChange={(event) => control.setComment(event.target.value)}
        />
      </Field>
      {children}
      <div
        className={clsx(
          "flex flex-wrap justify-end gap-2 max-md:-m-2 max-md:bg-sunken max-md:p-2",
          pinned && "max-md:sticky max-md:bottom-0",
        )}
      >
        {choices.map(({ decision, label, variant, disabled, choose }) => (
          <Button
            key={decision}
            variant={variant}
            busy={control.sending === decision}
            disabled={disabled || !control.ready}
            aria-keyshortcuts={control.shortcuts ? KEYS[decision] : undefined}
            onClick={choose}
            className="max-md:flex-1"
          >
            {label}
            {control.shortcuts && <KeyHint>{KEYS[decision].toUpperCase()}</KeyHint>}
          </Button>
        ))}
      </div>
    </>
  );
}
