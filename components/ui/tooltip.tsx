"use client";

import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export function Tooltip({ content, children }: { content: ReactNode; children: ReactElement }): ReactNode {
  return (
    <Radix.Root>
      <Radix.Trigger asChild>{children}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content sideOffset={6} className="z-60 max-w-xs rounded-md bg-ink px-2 py-1 text-surface text-xs">
          {content}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
