// @ts-check
// Times, amounts and sentences, in the screen's language and the site's time zone.

import { addDays, dayOf, startOfDay, today } from "./calendar.js";
import { locale, t, timeZone } from "./locale.js";

/** @typedef {string | number | Date} Time */

/** @param {Intl.DateTimeFormatOptions} options */
function formatter(options) {
  /** @type {Map<string, Intl.DateTimeFormat>} */
  const made = new Map();
  return (/** @type {Time} */ at) => {
    const key = `${locale()} ${timeZone}`;
    const format = made.get(key) ?? new Intl.DateTimeFormat(locale(), { timeZone, ...options });
    made.set(key, format);
    return format.format(new Date(at));
  };
}

export const clock = formatter({ timeStyle: "short" });
export const exactClock = formatter({ timeStyle: "medium" });
export const date = formatter({ dateStyle: "medium" });
export const dateAndTime = formatter({ dateStyle: "medium", timeStyle: "short" });
export const exactly = formatter({ dateStyle: "medium", timeStyle: "medium" });

// Of a day or a month that is named, such as 2027-01-31 or 2027-01, and so has no time zone.
export const shortDate = formatter({ month: "short", day: "numeric", timeZone: "UTC" });
export const shortMonth = formatter({ month: "short", year: "numeric", timeZone: "UTC" });
export const monthName = formatter({ month: "long", year: "numeric", timeZone: "UTC" });

/**
 * With the date, unless it is today's.
 * @param {Time} at
 */
export const when = (at) => (dayOf(at) === today() ? clock : dateAndTime)(at);

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (seconds == null) return "–";
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`;
  return t("{hours} h {minutes} min", { hours: Math.floor(whole / 3600), minutes: Math.floor((whole % 3600) / 60) });
}

/**
 * In English, for the set-up pages.
 * @param {number} number
 * @param {string} thing
 */
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const weekday = formatter({ weekday: "short", timeZone: "UTC" });

/** @param {import("./types.js").Span[]} hours */
export function describeHours(hours) {
  /** @param {string} day */
  const name = (day) => weekday(Date.UTC(2024, 0, 1 + WEEKDAYS.indexOf(day))); // that year began on a Monday
  /** @param {import("./types.js").Span} span */
  function describe({ days, start, end }) {
    const times = start === end ? t("24 hours from {start}", { start }) : t("{start} to {end}", { start, end });
    return `${days.length === WEEKDAYS.length ? t("Daily") : days.map(name).join(" ")}, ${times}`;
  }
  return hours.map(describe).join("; ");
}

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {string} text */
export const sentence = (text) => (/^\w+:\/\//.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** @param {unknown[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * From the start of one of the site's days to the end of another; either may be missing.
 * @param {string | null} [firstDay]
 * @param {string | null} [lastDay]
 */
export const period = (firstDay, lastDay) => ({
  since: firstDay ? startOfDay(firstDay) : undefined,
  until: lastDay ? startOfDay(addDays(lastDay, 1)) : undefined,
});
