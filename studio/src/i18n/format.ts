// Numbers, sizes and times, as the language writes them.

import { language } from "./index.ts";

export const MB = 1 << 20;

/** The browser's variant of the language, such as en-GB, if it has one. */
function locale(): string {
  return navigator.languages.find((tag) => tag.startsWith(language.get())) ?? language.get();
}

export function number(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(locale(), options);
}

export const percent = (share: number) => number(share, { style: "percent" });

function amount(value: number, unit: string, maximumFractionDigits = 0): string {
  return number(value, { style: "unit", unit, maximumFractionDigits });
}

export const hours = (count: number) => amount(count, "hour", 1);

export function size(bytes: number): string {
  if (bytes >= 1024 * MB) return amount(bytes / 1024 / MB, "gigabyte", 1);
  if (bytes >= MB) return amount(bytes / MB, "megabyte", bytes < 10 * MB ? 1 : 0);
  return amount(Math.ceil(bytes / 102.4) / 10, "kilobyte", 1);
}

export function duration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return amount(ms / 1000, "second", ms < 10_000 ? 1 : 0);
  if (minutes < 60) return amount(minutes, "minute");
  const whole = amount(Math.floor(minutes / 60), "hour");
  return minutes % 60 ? `${whole} ${amount(minutes % 60, "minute")}` : whole;
}

export function date(at: string | number, options: Intl.DateTimeFormatOptions): string {
  return new Date(at).toLocaleString(locale(), options);
}

export const day = (at: string) => date(at, { dateStyle: "medium" });
export const moment = (at: string) => date(at, { dateStyle: "medium", timeStyle: "short" });
export const clock = (at: string) => date(at, { timeStyle: "medium" });
/** For a day of the calendar, such as 2027-01-31, which is in no time zone. */
export const calendarDay = (day: string) =>
  date(day, { day: "numeric", month: "short", timeZone: "UTC" });

export const decimal = (value: number) => number(value, { maximumFractionDigits: 2 });

export function money(value: number, currency: string): string {
  // A few minutes cost less than a cent.
  const maximumFractionDigits = value < 0.01 ? 4 : undefined;
  return number(value, { style: "currency", currency, maximumFractionDigits });
}
