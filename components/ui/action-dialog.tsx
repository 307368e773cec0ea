"use client";

import { type ReactNode, useId } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ErrorNotice } from "./states";

type ActionDialogProps = {
  title: string;
  description: ReactNode;
  /** The verb on the button. */
  action: string;
  dismiss?: string;
  danger?: boolean;
  disabled?: boolean;
  busy: boolean;
  error: unknown;
  onSubmit: (data: FormData) => void;
  onClose: () => void;
  children?: ReactNode;
};

/** The frame of a dialog that ends in one action: a form, its two buttons, and what went wrong. */
export function ActionDialog({ dismiss = "Go back", onClose, ...props }: ActionDialogProps): ReactNode {
  const formId = useId();
  return (
    <Dialog
      open
      onClose={onClose}
      title={props.title}
      description={props.description}
      footer={
        <>
          <Button onClick={onClose}>{dismiss}</Button>
          <Button
            type="submit"
            form={formId}
            variant={props.danger ? "danger" : "primary"}
            disabled={props.disabled}
            busy={props.busy}
          >
            {props.action}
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
          props.onSubmit(new FormData(event.currentTarget));
        }}
      >
        {props.children}
        <ErrorNotice error={props.error} />
      </form>
    </Dialog>
  );
}
