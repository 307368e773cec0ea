"use client";

import { Search } from "lucide-react";
import dynamic from "next/dynamic";
import { Dialog } from "radix-ui";
import { type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import { KeyHint } from "../ui/kbd";

const Palette = dynamic(() => import("./palette").then(({ Palette }) => Palette));

/** The dialog opens at once and its contents load on demand, so that keys typed meanwhile reach no screen's shortcuts. */
export function PaletteButton(): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useRef<Element | null>(null);

  useEffect(() => {
    function toggle(event: KeyboardEvent): void {
      if (!(event.metaKey || event.ctrlKey) || event.shiftKey || event.altKey || event.key !== "k") return;
      if (event.defaultPrevented) return;
      event.preventDefault();
      setOpen((was) => !was);
    }
    window.addEventListener("keydown", toggle);
    return () => window.removeEventListener("keydown", toggle);
  }, []);

  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger
        aria-keyshortcuts="Control+K Meta+K"
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-md px-2 text-muted hover:text-ink max-md:ml-auto max-md:size-10 max-md:justify-center md:w-full md:border md:bg-surface"
      >
        <Search />
        <span className="mr-auto max-md:sr-only">Search</span>
        <KeyHint>{navigator.userAgent.includes("Mac") ? "⌘ K" : "Ctrl K"}</KeyHint>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onOpenAutoFocus={() => {
            opener.current = document.activeElement;
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (opener.current instanceof HTMLElement) opener.current.focus();
          }}
          className="fixed inset-x-2 top-2 z-50 mx-auto min-h-12 max-w-xl overflow-hidden rounded-xl border bg-raised shadow-pop outline-none md:top-[14dvh]"
        >
          <Dialog.Title className="sr-only">Command palette</Dialog.Title>
          <Suspense>
            <Palette onClose={() => setOpen(false)} />
          </Suspense>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
