// Numbers and dates, in the browser's locale.

const DAY = 86_400;
const NUMBER = new Intl.NumberFormat();
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const number = NUMBER.format;
export const date = (seconds) => DATE.format(seconds * 1000);
export const time = (seconds) => TIME.format(seconds * 1000);
export const now = () => Date.now() / 1000;
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** The local noon of `YYYY-MM-DD`, in seconds. */
export function noon(day) {
  return new Date(`${day}T12:00`).getTime() / 1000;
}

export function dayOf(seconds) {
  const local = new Date(seconds * 1000);
  return new Date(local - local.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function daysUntil(day) {
  return Math.round((noon(day) - noon(dayOf(now()))) / DAY);
}

export function nearDay(day) {
  const days = daysUntil(day);
  return Math.abs(days) <= 30 ? RELATIVE.format(days, "day") : date(noon(day));
}

export function ago(seconds) {
  const minutes = Math.floor((now() - seconds) / 60);
  if (minutes < 0 || minutes >= 12 * 60) return nearDay(dayOf(seconds));
  if (minutes === 0) return "just now";
  return minutes < 60 ? RELATIVE.format(-minutes, "minute") : RELATIVE.format(-Math.floor(minutes / 60), "hour");
}

export function period({ valid_from: from, valid_to: to }) {
  if (from != null && to != null) return `${date(from)} – ${date(to)}`;
  return from != null ? `since ${date(from)}` : to != null ? `until ${date(to)}` : "";
}
