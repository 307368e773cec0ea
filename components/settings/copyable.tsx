import type { ReactNode } from "react";
import { CopyButton } from "../ui/copy";

export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <figure aria-label={label} className="flex items-center gap-2 rounded-md border bg-surface py-1 pr-1 pl-2.5">
      <code className="flex-1 break-all text-xs">{text}</code>
      <CopyButton text={text} label={`Copy the ${label}`} />
    </figure>
  );
}
