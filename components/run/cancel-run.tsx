import { CircleSlash } from "lucide-react";
import { type ReactNode, useState } from "react";
import { refresh } from "../data/live";
import { useCan } from "../data/session";
import { api, trpc } from "../data/trpc";
import { Button } from "../ui/button";
import { Confirm } from "../ui/confirm";
import { NotAllowed } from "../ui/states";

export function CancelRun({ id }: { id: string }): ReactNode {
  const [asking, setAsking] = useState(false);
  if (!useCan("operate")) return <NotAllowed>Only operators and admins cancel.</NotAllowed>;

  async function cancel(message: string): Promise<void> {
    await api.runs.signal.mutate({ id, type: "cancel", message });
    await refresh(trpc.runs.get.queryKey({ id }));
  }

  return (
    <>
      <Button icon={CircleSlash} onClick={() => setAsking(true)}>
        Cancel run
      </Button>
      {asking && (
        <Confirm
          title="Cancel this run?"
          description="The agent stops, and calls that wait for approval never run. What has already run is not undone."
          action="Cancel run"
          askReason
          onConfirm={cancel}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
