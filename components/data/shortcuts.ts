import { useEffect, useEffectEvent } from "react";

const TYPING = "input, textarea, select, [contenteditable]";
const OVERLAY = "[role=dialog], [role=menu]";

/** Single keys, which are ignored while typing, under a dialog and when held down. Escape leaves a field. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>, enabled = true): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.repeat || event.metaKey || event.ctrlKey || event.altKey || document.querySelector(OVERLAY)) return;
    if (event.target instanceof HTMLElement && event.target.matches(TYPING)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    if (!enabled) return;
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, [enabled]);
}
