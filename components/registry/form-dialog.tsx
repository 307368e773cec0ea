"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { problemAt, problemsOf } from "../data/errors";
import { ActionDialog } from "../ui/action-dialog";

type FormDialogProps = {
  title: string;
  description: string;
  action: string;
  onSubmit: (valueFor: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: (errorAt: (name: string) => string | undefined) => ReactNode;
};

/** A short form of named controls. It closes once the server has agreed, and otherwise shows why not. */
export function FormDialog({ onSubmit, children, ...frame }: FormDialogProps): ReactNode {
  const submit = useMutation({
    mutationFn: (data: FormData) => onSubmit((name) => String(data.get(name) ?? "")),
    onSuccess: frame.onClose,
    // What was typed may be a secret or a password.
    gcTime: 0,
  });
  const problems = problemsOf(submit.error);
  return (
    <ActionDialog
      {...frame}
      dismiss="Cancel"
      busy={submit.isPending}
      error={problems.length === 0 && submit.error}
      onSubmit={submit.mutate}
    >
      {children((name) => problemAt(problems, name))}
    </ActionDialog>
  );
}
