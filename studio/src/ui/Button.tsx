import "./controls.css";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  look?: "primary" | "danger" | "quiet" | "plain";
  icon?: LucideIcon;
  busy?: boolean;
}

export const Spinner = () => <LoaderCircle className="spinner" />;

/** While busy it keeps the focus, which a disabled button would lose, and ignores clicks. */
export function Button({ look, icon: Icon, busy, className, children, ...props }: Props) {
  return (
    <button
      type="button"
      {...props}
      className={["button", look, className].join(" ")}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : props.onClick}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...props }: Props & { label: string }) {
  const classes = ["icon", className].join(" ");
  return <Button look="quiet" className={classes} aria-label={label} title={label} {...props} />;
}

type LinkProps = ComponentProps<"a"> & { label: string; icon: LucideIcon };

export function IconLink({ label, icon: Icon, href, ...props }: LinkProps) {
  return (
    <a href={href} className="button quiet icon" aria-label={label} title={label} {...props}>
      <Icon />
    </a>
  );
}
