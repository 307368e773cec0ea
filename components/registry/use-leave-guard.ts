import { useRouter } from "next/navigation";
import { useEffect, useRef, useState } from "react";

type LeaveGuard = {
  /** Set while the user is being asked. It goes where they were going. */
  leave: (() => void) | null;
  ask: (go: () => void) => void;
  stay: () => void;
};

/** The address that a click would replace this page with. A link out of the console is left to `beforeunload`. */
function destinationOf(event: MouseEvent): string | null {
  const link = event.target instanceof Element ? event.target.closest("a[href]") : null;
  if (!(link instanceof HTMLAnchorElement) || link.target || link.origin !== location.origin) return null;
  const opensElsewhere = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  return opensElsewhere || link.getAttribute("href")?.startsWith("#") ? null : link.href;
}

/** While `active`, stops a link, Back or the closing of the tab from dropping a draft unasked. */
export function useLeaveGuard(active: boolean): LeaveGuard {
  const router = useRouter();
  const [pending, setPending] = useState<{ go: () => void } | null>(null);
  const agreed = useRef(false);

  useEffect(() => {
    if (!active) return;
    function onClick(event: MouseEvent): void {
      const href = destinationOf(event);
      if (!href) return;
      event.preventDefault();
      setPending({ go: () => router.push(href) });
    }
    function onNavigate(event: NavigateEvent): void {
      if (event.navigationType !== "traverse" || !event.cancelable || agreed.current) return;
      event.preventDefault();
      const { key } = event.destination;
      setPending({ go: () => window.navigation.traverseTo(key) });
    }
    const listening = new AbortController();
    const { signal } = listening;
    window.addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    document.addEventListener("click", onClick, { capture: true, signal });
    // Older browsers have no way to hold Back.
    window.navigation?.addEventListener("navigate", onNavigate, { signal });
    return () => listening.abort();
  }, [active, router]);

  function leave(): void {
    agreed.current = true;
    pending?.go();
  }
  return { leave: pending && leave, ask: (go) => setPending({ go }), stay: () => setPending(null) };
}
