import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "./link";
import { Tooltip } from "./tooltip";

const VARIANTS = {
  primary: "border-transparent bg-ink text-surface hover:bg-ink/85",
  secondary: "border-line-strong bg-raised text-ink shadow-xs hover:bg-hover",
  ghost: "border-transparent text-muted hover:bg-hover hover:text-ink",
  danger: "border-bad/40 bg-raised text-bad shadow-xs hover:bg-bad-soft",
};
const SIZES = { sm: "h-7 gap-1.5 px-2 text-xs [&_svg]:size-3.5", md: "h-8 gap-1.5 px-3 max-md:h-10" };

type Look = { variant?: keyof typeof VARIANTS; size?: keyof typeof SIZES; icon?: LucideIcon };

function classes({ variant = "secondary", size = "md" }: Look, className?: string): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center whitespace-nowrap rounded-md border font-medium disabled:opacity-50",
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, className, children, ...props }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      {...props}
      disabled={props.disabled || busy}
      className={classes({ variant, size }, className)}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type ButtonLinkProps = ComponentProps<typeof Link> & Look;

export function ButtonLink({ variant, size, icon: Icon, className, children, ...props }: ButtonLinkProps): ReactNode {
  return (
    <Link {...props} className={classes({ variant, size }, className)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

type IconButtonProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, className, ...props }: IconButtonProps): ReactNode {
  return (
    <Tooltip content={label}>
      <button
        type="button"
        aria-label={label}
        {...props}
        className={clsx(
          "inline-flex size-7 shrink-0 items-center justify-center rounded-md text-muted hover:bg-hover hover:text-ink disabled:opacity-50",
          className,
        )}
      >
        <Icon />
      </button>
    </Tooltip>
  );
}
