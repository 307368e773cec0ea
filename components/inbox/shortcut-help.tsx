import { Keyboard } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShortcuts } from "../data/shortcuts";
import { IconButton } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Kbd } from "../ui/kbd";

const SHORTCUTS = [
  ["J", "Next item"],
  ["K", "Previous item"],
  ["A", "Approve, send your answer, or confirm that it happened"],
  ["R", "Reject, give it up, or say that it did not happen"],
  ["T", "Retry, send it back, or send it again"],
  ["E", "Edit the arguments, the output or the result"],
  ["Y", "Say that you have read what an edit changed"],
  ["C", "Write a comment"],
  ["G", "Allow this call again"],
  ["M", "Claim it, or take it over"],
  ["U", "Release your claim"],
  ["X", "Select it"],
  ["Shift R", "Reject all that are selected"],
  ["Esc", "Leave a field"],
  ["?", "Show this list"],
];

export function ShortcutHelp(): ReactNode {
  const [open, setOpen] = useState(false);
  useShortcuts({ "?": () => setOpen(true) });
  return (
    <>
      <IconButton icon={Keyboard} label="Keyboard shortcuts" className="max-md:hidden" onClick={() => setOpen(true)} />
      <Dialog open={open} onClose={() => setOpen(false)} title="Keyboard shortcuts">
        <dl className="flex flex-col gap-2">
          {SHORTCUTS.map(([key, meaning]) => (
            <div key={key} className="flex items-center justify-between">
              <dt>{meaning}</dt>
              <dd>
                <Kbd>{key}</Kbd>
              </dd>
            </div>
          ))}
        </dl>
      </Dialog>
    </>
  );
}
