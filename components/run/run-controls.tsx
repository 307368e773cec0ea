import { useMutation } from "@tanstack/react-query";
import { CircleSlash, Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { SESSION_PATTERN } from "@/server/contract/gate";
import type { Run } from "@/server/contract/runs";
import { messageOf } from "../data/errors";
import { useCan } from "../data/session";
import { Button } from "../ui/button";
import { Confirm } from "../ui/confirm";
import { NotAllowed } from "../ui/states";
import { sendSignal } from "./send-signal";

const STOPS =
  "Every agent stops, and calls that wait for approval never run. Nothing is undone. A call that has been sent cannot be called back: its answer is still recorded, and without one a person is asked whether it happened.";
const SHUTS =
  "Calls that wait for approval never run, and the session's later calls are refused. The agent itself is not stopped: if it is in the middle of a call with effects, a person is asked whether that happened.";
const UNWINDS =
  "No further step starts, and a call that has been sent cannot be called back. Steps that were done are undone, last first, and the run ends after that.";

export function RunControls({
  run: { id, status, pattern },
  cancelling,
}: {
  run: Run;
  cancelling: boolean;
}): ReactNode {
  const [asking, setAsking] = useState(false);
  const paused = status === "paused";
  const toggle = useMutation({
    mutationFn: (type: "pause" | "resume") => sendSignal(id, { type }),
    onError: (error) => toast.error(messageOf(error)),
  });
  if (!useCan("operate")) return <NotAllowed>Only operators and admins control a run.</NotAllowed>;
  return (
    <>
      <Button
        icon={paused ? Play : Pause}
        variant={paused ? "primary" : "secondary"}
        busy={toggle.isPending}
        className="max-sm:px-2"
        onClick={() => toggle.mutate(paused ? "resume" : "pause")}
      >
        <span className="max-sm:sr-only">{paused ? "Resume" : "Pause"}</span>
      </Button>
      <Button icon={CircleSlash} disabled={cancelling} className="max-sm:px-2" onClick={() => setAsking(true)}>
        <span className="max-sm:sr-only">{cancelling ? "Being undone" : "Cancel run"}</span>
      </Button>
      {asking && (
        <Confirm
          title="Cancel this run?"
          description={pattern === "saga" ? UNWINDS : pattern === SESSION_PATTERN ? SHUTS : STOPS}
          action="Cancel run"
          askReason
          onConfirm={(message) => sendSignal(id, { type: "cancel", message })}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
