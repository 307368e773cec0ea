"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { authRequest } from "../data/auth-request";
import { trpc } from "../data/trpc";
import { useUrlState } from "../data/url-state";
import { Button } from "../ui/button";
import { Field, Input } from "../ui/field";
import { ErrorNotice, ErrorState } from "../ui/states";
import { AuthFrame } from "./auth-frame";
import { returnAddress } from "./return-address";
import { NeedsSetupLink } from "./setup-screen";

export function SignInScreen(): ReactNode {
  const [next] = useUrlState("next");
  const session = useQuery(trpc.session.state.queryOptions());
  const signIn = useMutation({
    mutationFn: (form: FormData) => authRequest("sign-in/email", Object.fromEntries(form)),
  });
  const signedIn = signIn.isSuccess || Boolean(session.data?.user);

  useEffect(() => {
    if (signedIn) window.location.replace(returnAddress(next, window.location.origin));
  }, [signedIn, next]);

  if (!session.data) return session.error && <ErrorState error={session.error} onRetry={session.refetch} />;
  if (session.data.needsSetup) return <NeedsSetupLink />;
  return (
    <AuthFrame title="Sign in" lead="No account, or a lost password? Ask an admin.">
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(new FormData(event.currentTarget));
        }}
      >
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" busy={signIn.isPending || signedIn}>
          Sign in
        </Button>
      </form>
    </AuthFrame>
  );
}
