// The last 30 days, where the user lives.

export const DAYS = 30;

/** Each as 2027-01-31, the oldest first. */
export function days(): string[] {
  const now = new Date();
  const ago = (count: number) => Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - count);
  return Array.from({ length: DAYS }, (_, at) =>
    new Date(ago(DAYS - 1 - at)).toISOString().slice(0, 10),
  );
}

export const period = () => ({
  from: days()[0],
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});
