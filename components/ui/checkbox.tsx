"use client";

import { Check, Minus } from "lucide-react";
import { Checkbox as Radix } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

/** A button and not an input, so that single-key shortcuts go on working while it has the focus. */
export function Checkbox(props: ComponentProps<typeof Radix.Root>): ReactNode {
  return (
    <Radix.Root
      {...props}
      className="relative flex size-4 shrink-0 items-center justify-center rounded border border-faint bg-surface text-surface after:absolute after:-inset-3 not-data-[state=unchecked]:border-ink not-data-[state=unchecked]:bg-ink [&_svg]:size-3"
    >
      <Radix.Indicator>{props.checked === "indeterminate" ? <Minus /> : <Check />}</Radix.Indicator>
    </Radix.Root>
  );
}
