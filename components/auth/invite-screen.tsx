"use client";

import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { PASSWORD_CHARS } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import { authRequest } from "../data/auth-request";
import { messageOf, problemAt, statusOf } from "../data/errors";
import { api } from "../data/trpc";
import { ROLE_TERMS } from "../settings/roles";
import { Button, ButtonLink } from "../ui/button";
import { Field, Input } from "../ui/field";
import { ErrorNotice, ErrorState } from "../ui/states";
import { AuthFrame } from "./auth-frame";

function onHashChange(listener: () => void): () => void {
  window.addEventListener("hashchange", listener);
  return () => window.removeEventListener("hashchange", listener);
}

export function InviteScreen(): ReactNode {
  const token = useSyncExternalStore(
    onHashChange,
    () => window.location.hash.slice(1),
    () => null,
  );
  const preview = useQuery({
    queryKey: ["invitation", token],
    queryFn: token === null ? skipToken : () => api.invitations.preview.mutate({ token }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const accept = useMutation({
    mutationFn: (form: FormData) => authRequest("accept-invitation", { token, ...Object.fromEntries(form) }),
    onSuccess: () => window.location.replace(preview.data?.role === "approver" ? "/inbox" : "/"),
  });

  if ((statusOf(preview.error) ?? 500) < 500) {
    return (
      <AuthFrame title="This link does not work" lead={messageOf(preview.error)}>
        <ButtonLink href="/sign-in">Sign in</ButtonLink>
      </AuthFrame>
    );
  }
  if (!preview.data) return preview.error && <ErrorState error={preview.error} onRetry={preview.refetch} />;

  const { email, role, invitedBy } = preview.data;
  const problems = accept.error instanceof WatchbillError ? accept.error.problems : [];
  const [nameProblem, passwordProblem] = [problemAt(problems, "name"), problemAt(problems, "password")];
  return (
    <AuthFrame
      title="Join Watchbill"
      lead={`${invitedBy.name} has invited you. As ${role === "viewer" ? "a" : "an"} ${role}, you are someone who ${ROLE_TERMS[role].meaning}.`}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          accept.mutate(new FormData(event.currentTarget));
        }}
      >
        <Field label="Email">
          <Input value={email} readOnly autoComplete="username" className="read-only:bg-sunken" />
        </Field>
        <Field label="Name" hint="Recorded beside what you do." error={nameProblem}>
          <Input name="name" autoComplete="name" required autoFocus />
        </Field>
        <Field label="Password" hint={`At least ${PASSWORD_CHARS.min} characters.`} error={passwordProblem}>
          <Input name="password" type="password" autoComplete="new-password" required />
        </Field>
        {!nameProblem && !passwordProblem && <ErrorNotice error={accept.error} />}
        <Button type="submit" variant="primary" busy={accept.isPending || accept.isSuccess}>
          Accept invitation
        </Button>
      </form>
    </AuthFrame>
  );
}
