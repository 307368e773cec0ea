import { type ChangeEvent, type RefObject, useEffect, useRef } from "react";
import { useUrlState } from "./url-state";

const TYPING_PAUSE_MS = 250;

type Wiring = { ref: RefObject<HTMLInputElement | null>; onChange: (event: ChangeEvent<HTMLInputElement>) => void };

/** Ties a text box to a parameter, which follows once the typing pauses. */
export function useUrlText(name: string): Wiring {
  const [text, setText] = useUrlState(name);
  const ref = useRef<HTMLInputElement>(null);
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(pause.current), []);
  useEffect(() => {
    if (ref.current && ref.current !== document.activeElement) ref.current.value = text ?? "";
  }, [text]);
  return {
    ref,
    onChange({ target: { value } }) {
      clearTimeout(pause.current);
      pause.current = setTimeout(() => setText(value.trim()), TYPING_PAUSE_MS);
    },
  };
}
