import type { ReactNode } from "react";

/** A problem with a group of controls, worded like that of a single field. */
export function Fault({ children }: { children: string | undefined }): ReactNode {
  return (
    children && (
      <p role="alert" className="wrap-anywhere text-bad text-xs first-letter:uppercase">
        {children}
      </p>
    )
  );
}
