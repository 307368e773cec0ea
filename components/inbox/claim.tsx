import { useMutation } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { Actor } from "@/server/contract/access";
import type { ClaimAction, Escalation } from "@/server/contract/escalations";
import { excerpt } from "@/server/contract/values";
import { messageOf } from "../data/errors";
import { refresh } from "../data/live";
import { useCan, useUser } from "../data/session";
import { useShortcuts } from "../data/shortcuts";
import { trpc } from "../data/trpc";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { KeyHint } from "../ui/kbd";
import { Untrusted } from "../ui/text";

const ACTIONS: Record<ClaimAction, { label: string; key: string }> = {
  claim: { label: "Claim", key: "m" },
  take_over: { label: "Take over", key: "m" },
  release: { label: "Release", key: "u" },
};

export function Claimant({ by }: { by: Actor }): ReactNode {
  const mine = useUser().id === by.id;
  return (
    <Badge tone={mine ? "info" : "neutral"} icon={UserRound}>
      Claimed by {mine ? "you" : <Untrusted text={excerpt(by.name, 24)} />}
    </Badge>
  );
}

export function ClaimButton({ item: { id, claimedBy } }: { item: Escalation }): ReactNode {
  const me = useUser();
  const canDecide = useCan("decide");
  const claim = useMutation(
    trpc.escalations.claim.mutationOptions({
      onError: (error) => toast.error(messageOf(error)),
      onSettled: () => refresh(trpc.escalations.pathKey()),
    }),
  );
  const action = !claimedBy ? "claim" : claimedBy.id === me.id ? "release" : "take_over";
  const { label, key } = ACTIONS[action];
  const send = (): void => claim.mutate({ id, action });
  useShortcuts({ [key]: send }, canDecide);
  if (!canDecide) return null;
  return (
    <Button size="sm" busy={claim.isPending} aria-keyshortcuts={key} onClick={send}>
      {label}
      <KeyHint>{key.toUpperCase()}</KeyHint>
    </Button>
  );
}
