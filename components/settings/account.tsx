"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { PASSWORD_CHARS } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import { authRequest } from "../data/auth-request";
import { problemAt } from "../data/errors";
import { useUser } from "../data/session";
import { Button } from "../ui/button";
import { Fact, Facts, Section } from "../ui/card";
import { Field, Input } from "../ui/field";
import { ErrorNotice } from "../ui/states";
import { ROLE_TERMS } from "./roles";

export function Account(): ReactNode {
  const { name, email, role } = useUser();
  const change = useMutation({
    mutationFn: (form: HTMLFormElement) => authRequest("change-password", Object.fromEntries(new FormData(form))),
    onSuccess(_done, form) {
      form.reset();
      toast("Password changed");
    },
  });
  const problems = change.error instanceof WatchbillError ? change.error.problems : [];
  return (
    <div className="flex flex-col gap-8">
      <Section title="Your account">
        <Facts>
          <Fact label="Name">{name}</Fact>
          <Fact label="Email">{email}</Fact>
          <Fact label="Role">
            {ROLE_TERMS[role].word}: {ROLE_TERMS[role].meaning}
          </Fact>
        </Facts>
      </Section>
      <Section title="Password" description="Changing it signs you out everywhere else.">
        <form
          className="flex max-w-sm flex-col gap-4"
          onSubmit={(event) => {
            event.preventDefault();
            change.mutate(event.currentTarget);
          }}
        >
          <Field label="Current password" error={problemAt(problems, "currentPassword")}>
            <Input name="currentPassword" type="password" required autoComplete="current-password" />
          </Field>
          <Field
            label="New password"
            hint={`At least ${PASSWORD_CHARS.min} characters.`}
            error={problemAt(problems, "newPassword")}
          >
            <Input name="newPassword" type="password" required autoComplete="new-password" />
          </Field>
          {problems.length === 0 && <ErrorNotice error={change.error} />}
          <Button type="submit" variant="primary" className="self-start" busy={change.isPending}>
            Change password
          </Button>
        </form>
      </Section>
    </div>
  );
}
