import type { ReactNode } from "react";

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border border-current/25 px-1 font-medium font-sans text-[11px] leading-none">
      {children}
    </kbd>
  );
}

/** The key that presses the button around it. Not part of the button's name, and absent where there is no keyboard. */
export function KeyHint({ children }: { children: ReactNode }): ReactNode {
  return (
    <span aria-hidden className="ml-0.5 flex max-md:hidden">
      <Kbd>{children}</Kbd>
    </span>
  );
}
