"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { problemAt, problemsOf } from "../data/errors";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { ErrorNotice } from "../ui/states";

type FormDialogProps = {
  title: string;
  description: string;
  action: string;
  onSubmit: (valueFor: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: (errorAt: (name: string) => string | undefined) => ReactNode;
};

/** A short form of named controls. It closes once the server has agreed, and otherwise shows why not. */
export function FormDialog({ title, description, action, onSubmit, onClose, children }: FormDialogProps): ReactNode {
  const formId = useId();
  const submit = useMutation({
    mutationFn: (data: FormData) => onSubmit((name) => String(data.get(name) ?? "")),
    onSuccess: onClose,
    // What was typed may be a secret or a password.
    gcTime: 0,
  });
  const problems = problemsOf(submit.error);
  return (
    <Dialog
      open
      onClose={onClose}
      title={title}
      description={description}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" form={formId} variant="primary" busy={submit.isPending}>
            {action}
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          // React passes the event through the portal to any form that opened this dialog.
          event.stopPropagation();
          submit.mutate(new FormData(event.currentTarget));
        }}
      >
        {children((name) => problemAt(problems, name))}
        {problems.length === 0 && <ErrorNotice error={submit.error} />}
      </form>
    </Dialog>
  );
}
