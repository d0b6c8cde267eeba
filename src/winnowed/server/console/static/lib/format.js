const DAY = 86_400_000;
const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const NUMBERS = new Intl.NumberFormat();
const DEFAULT_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const ZONE = DEFAULT_ZONE && DEFAULT_ZONE !== "Etc/Unknown" ? DEFAULT_ZONE : "UTC";

/** A time in UTC, on this browser's clock. A speaker's own offset stays, and so does a whole day. */
function local(time) {
  if (!time.endsWith("Z") || time.endsWith("T00:00:00Z")) return time;
  const instant = new Date(time);
  return new Date(instant - instant.getTimezoneOffset() * 60_000).toISOString();
}

export const day = (time) => DAYS.format(new Date(local(time).slice(0, 10)));
export const moment = (time) => `${day(time)}, ${local(time).slice(11, 16)}`;
export const number = (value) => NUMBERS.format(value);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const daysSince = (time) => Math.max(0, Date.now() - new Date(time)) / DAY;

/** A half-open period, by its first and last days. */
export function period({ start, end }) {
  const last = new Date(new Date(`${end.slice(0, 19)}Z`) - 1);
  return DAYS.formatRange(new Date(start.slice(0, 10)), last);
}

/** The last moment of a day that was picked in this browser, if one was. */
export function endOf(date) {
  const end = new Date(`${date}T23:59:59`);
  return end.getFullYear() >= 1000 ? end.toISOString() : undefined;
}
