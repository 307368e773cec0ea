import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Decision, DecisionType, Escalation } from "@/server/contract/escalations";
import { statusOf } from "../data/errors";
import { refresh } from "../data/live";
import { queryClient, trpc } from "../data/trpc";

export type DecisionControl = {
  send: (decision: Omit<Decision, "comment">) => void;
  comment: string;
  setComment: (comment: string) => void;
  ready: boolean;
  sending: DecisionType | undefined;
  error: unknown;
  clearError: () => void;
  shortcuts: boolean;
};

/** The second half of a double click or a doubled key must not decide the item that has just come into view. */
const SETTLE_MS = 400;

export type DecisionOptions = { shortcuts?: boolean; onDecided?: (item: Escalation) => void };

export function useDecision(id: string, { shortcuts = false, onDecided }: DecisionOptions): DecisionControl {
  const [comment, setComment] = useState("");
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);

  const decide = useMutation(
    trpc.escalations.decide.mutationOptions({
      onSuccess: (item) => queryClient.setQueryData(trpc.escalations.get.queryKey({ id }), item),
      onSettled: (_item, error) => {
        if (!error || statusOf(error) === 409) void refresh(trpc.escalations.pathKey());
      },
    }),
  );
  const ready = settled && !decide.isPending;
  return {
    comment,
    setComment,
    ready,
    shortcuts,
    sending: decide.isPending ? decide.variables.decision : undefined,
    error: decide.error,
    clearError: () => decide.isError && decide.reset(),
    send: (decision) => {
      if (!ready) return;
      decide.mutate(
        { id, ...decision, comment: comment.trim() || undefined },
        { onSuccess: (item) => onDecided?.(item) },
      );
    },
  };
}
