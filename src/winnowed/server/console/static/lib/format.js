const DAY = 86_400_000;
const QUOTED = 80;
const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const NUMBERS = new Intl.NumberFormat();
const DEFAULT_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const ZONE = DEFAULT_ZONE && DEFAULT_ZONE !== "Etc/Unknown" ? DEFAULT_ZONE : "UTC";

/** An instant on this browser's clock, as ISO text with no zone. A plain date stays as it is. */
export function local(time) {
  if (time.length === 10) return time;
  const instant = new Date(time);
  return new Date(instant - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const day = (time) => DAYS.format(new Date(local(time).slice(0, 10)));
export const moment = (time) => `${day(time)}, ${local(time).slice(11, 16)}`;
/** When something began or ceased to hold. A speaker's "since March" is a date, and no instant. */
export const boundary = (time) => day(/T00:00:00(?!\.)/.test(time) ? time.slice(0, 10) : time);
export const today = () => local(new Date().toISOString()).slice(0, 10);
export const quoted = (text) => `“${[...text].length > QUOTED ? `${[...text].slice(0, QUOTED - 1).join("")}…` : text}”`;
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

/** A time of a day that was picked in this browser, if one was. */
function timeOn(date, time) {
  const instant = new Date(`${date}T${time}`);
  return instant.getFullYear() >= 1000 ? instant.toISOString() : undefined;
}

export const startOf = (date) => timeOn(date, "00:00:00");
export const endOf = (date) => timeOn(date, "23:59:59.999");
