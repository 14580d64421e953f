import "./overlays.css";
import * as DropdownMenu from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import { type ReactElement, type ReactNode, useId } from "react";

interface MenuProps extends Pick<DropdownMenu.DropdownMenuProps, "open" | "onOpenChange"> {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children, ...state }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align={align} sideOffset={6} collisionPadding={8}>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export const Separator = DropdownMenu.Separator;

interface ItemProps {
  icon: LucideIcon;
  label: string;
  hint?: string;
  danger?: boolean;
  onSelect(): void;
}

export function Item({ icon: Icon, label, hint, danger, onSelect }: ItemProps) {
  const hintId = useId();
  return (
    <DropdownMenu.Item
      className={danger ? "item danger" : "item"}
      aria-describedby={hint && hintId}
      onSelect={onSelect}
    >
      <Icon />
      <span>
        {label}
        {hint && (
          <small id={hintId} aria-hidden>
            {hint}
          </small>
        )}
      </span>
    </DropdownMenu.Item>
  );
}

interface ChoicesProps<T> {
  label: string;
  value: T | undefined;
  choices: [value: T, label: string][];
  onChange(value: T): void;
}

export function Choices<T extends string>({ label, value, choices, onChange }: ChoicesProps<T>) {
  return (
    <DropdownMenu.RadioGroup aria-label={label} value={value}>
      <DropdownMenu.Label className="heading">{label}</DropdownMenu.Label>
      {choices.map(([choice, name]) => (
        <DropdownMenu.RadioItem
          key={choice}
          className="item"
          value={choice}
          onSelect={() => onChange(choice)}
        >
          <span className="grow">{name}</span>
          {choice === value && <Check />}
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
