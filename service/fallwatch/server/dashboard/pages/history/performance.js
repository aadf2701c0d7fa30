// @ts-check
// The trial's report: how each room has done, and whether it is ready to go live.

import { get, isAdministrator } from "../../kit/api.js";
import { columnChart, rankChart } from "../../kit/charts.js";
import { h } from "../../kit/dom.js";
import { dateAndTime, dotted, duration, shortDate } from "../../kit/format.js";
import { locale, msg, t, tn } from "../../kit/locale.js";
import { table } from "../../kit/tables.js";
import { siteZone } from "../../kit/timezone.js";
import { card, empty, heading, hint, link } from "../../kit/widgets.js";
import { ROOM_STATES, stateBadge } from "../../kit/words.js";
import { printButton } from "../alarms/record.js";
import { awaitingReview } from "../alarms/review.js";
import { alarmMaps } from "./alarm-maps.js";
import { filtered, toQuery } from "./filters.js";
import { insightTabs } from "./insights.js";
import { shadowReport } from "./shadow.js";

/** @import { Statistics, Visit } from "../../kit/types.js" */
/**
 * @typedef {object} Figures
 * @property {number} watched_hours
 * @property {Record<string, number>} unwatched_hours
 * @property {number} caught
 * @property {number} missed
 * @property {number} false_alarms
 * @property {number} unresolved
 * @property {number | null} false_alarms_per_day
 * @property {number[] | null} false_alarms_per_day_interval
 * @property {number | null} median_response_s
 */
/**
 * @typedef {Figures & { camera: string, camera_name: string, ward: string | null, mode: string | null,
 *   verdict: string | null, findings: string[], map: import("./alarm-maps.js").AlarmMap | null,
 *   shadow: import("./shadow.js").ShadowFigures | null, staged_falls: { kind: string, caught: boolean }[] }} RoomFigures
 */

const MOST_BARS = 8;

/** The most pressing first. @type {Record<string, [string, string, string]>} */
const VERDICTS = {
  needs_change: [msg("Needs a change"), "warning", "danger"],
  needs_time: [msg("Needs more time"), "clock", "busy"],
  ready: [msg("Ready to go live"), "check", "good"],
};
/** Each with the camera's page on which it is put right. @type {Record<string, [advice: string, page?: string]>} */
const FINDINGS = {
  missed_fall: [msg("It missed a fall. Check that the camera sees that part of the floor."), "walk"],
  missed_staged_fall: [
    msg("It missed a staged fall. Move the camera or raise its sensitivity, and test again."),
    "staged",
  ],
  false_alarms: [msg("It raises more than one false alarm a week. Mark beds, and ignore what sets it off."), "zones"],
  faults: [msg("Its camera is too often offline or blind. Check the network and the picture."), ""],
  no_staged_falls: [msg("The staged falls have not all been done."), "staged"],
  unreviewed: [msg("Some of its alarms have no outcome yet.")],
  too_few_hours: [msg("It has not been watched long enough to tell how often it raises false alarms.")],
};
/** @type {Record<string, string>} */
const STAGED_PLACES = {
  in_the_open: msg("In the open"),
  beside_the_bed: msg("Beside the bed"),
  far_from_the_camera: msg("Far from the camera"),
};
const CAUSES = [
  { keys: ["offline", "degraded"], key: "faulty", label: msg("Camera offline or blind"), look: "fall" },
  { keys: ["stopped"], key: "stopped", label: msg("Fallwatch was stopped"), look: "false" },
  { keys: ["snoozed"], key: "snoozed", label: msg("Snoozed"), look: "assisted" },
  { keys: ["off", "off_hours"], key: "off", label: msg("Switched off"), look: "other" },
];

/** @param {number} value */
const number = (value) => value.toLocaleString(locale(), { maximumFractionDigits: value < 10 ? 2 : 0 });

/** @param {Figures} figures */
function rate({ false_alarms_per_day: perDay, false_alarms_per_day_interval: interval }) {
  if (perDay === null || !interval) return "–";
  const [start, end] = interval.map(number);
  return [number(perDay), h("small", t("{start} to {end}", { start, end }))];
}

/** @param {Visit} visit */
export async function performance(visit) {
  const view = await filtered(
    visit,
    async (choice) => {
      const wanted = toQuery({ ...choice, type: "people" });
      /** @type {[{ since: string, until: string, total: Figures, rooms: RoomFigures[] }, Statistics, unknown[]]} */
      const [{ since, until, total, rooms }, { days }, unreviewed] = await Promise.all([
        get("/performance", wanted),
        get("/statistics", { ...wanted, trial: [true, false], missed: false, timezone: await siteZone() }),
        awaitingReview(),
      ]);
      if (!rooms.length) return card(null, empty(t("No room to report on.")));
      const period = hint(t("{start} to {end}", { start: dateAndTime(since), end: dateAndTime(until) }));
      const details = [alarmMaps(rooms), shadowReport(rooms), charts(days, rooms)];
      return [period, totals(total, unreviewed.length), card(t("Rooms"), roomTable(rooms)), details];
    },
    ["days", "from", "to", "ward", "camera"],
  );
  const lead = t("What Fallwatch caught and missed in each room, and how often it rang for nothing.");
  return [insightTabs(), heading(t("Performance"), lead, printButton()), view];
}

/**
 * @param {Figures} total
 * @param {number} unreviewed
 */
function totals(total, unreviewed) {
  const shown = [
    [t("Hours watched"), number(total.watched_hours)],
    [t("Falls caught"), total.caught],
    [t("Falls missed"), total.missed],
    [t("False alarms in 24 hours"), rate(total)],
    [t("Median response"), duration(total.median_response_s)],
  ];
  const toReview = tn(unreviewed, "Review {n} alarm", "Review {n} alarms");
  return [
    h(
      "dl.totals",
      shown.map(([label, value]) => h("div.card", h("dt", label), h("dd", value))),
    ),
    hint(
      t(
        "False alarms are per room. The true rate very likely lies in the range. A missed fall counts only if staff recorded it.",
      ),
    ),
    unreviewed > 0 && h("div", link(toReview, "#/review", "primary")),
  ];
}

/** @param {RoomFigures[]} rooms */
function roomTable(rooms) {
  /** @param {RoomFigures} room */
  const rank = ({ verdict }) => [...Object.keys(VERDICTS), null].indexOf(verdict);
  /** @type {Record<string, (room: RoomFigures) => unknown>} */
  const columns = {
    [t("Room")]: ({ camera_name, ward, mode }) => [
      h("strong", ward ? camera_name : t("{room} (removed)", { room: camera_name })),
      h("small", dotted(ward, mode === "trial" && t(ROOM_STATES.trial[0]))),
    ],
    [t("Hours watched")]: (room) => number(room.watched_hours),
    [t("Falls caught")]: (room) => room.caught,
    [t("Falls missed")]: (room) => room.missed,
    [t("False alarms")]: (room) => room.false_alarms,
    [t("False alarms in 24 hours")]: rate,
    [t("Verdict")]: ({ camera, verdict, findings, staged_falls }) => [
      verdict && stateBadge(VERDICTS[verdict]),
      findings.map((finding) => advice(camera, finding)),
      staged_falls.length > 0 && stagedResult(staged_falls),
    ],
  };
  const byName = new Intl.Collator(locale(), { numeric: true }).compare;
  return table(
    columns,
    rooms.toSorted((a, b) => rank(a) - rank(b) || byName(`${a.ward} ${a.camera_name}`, `${b.ward} ${b.camera_name}`)),
  );
}

/** @param {RoomFigures["staged_falls"]} falls */
function stagedResult(falls) {
  const missed = falls.filter(({ caught }) => !caught).map(({ kind }) => t(STAGED_PLACES[kind]));
  const counts = { caught: falls.length - missed.length, done: falls.length };
  const places = missed.length > 0 && t("Missed: {places}", { places: missed.join(", ") });
  return h("small", dotted(t("Staged falls: {caught} of {done} caught", counts), places));
}

/**
 * @param {string} camera
 * @param {string} finding
 */
function advice(camera, finding) {
  const [text, page] = FINDINGS[finding];
  const href = `#/setup/cameras/${camera}${page ? `/${page}` : ""}`;
  return h("small", page !== undefined && isAdministrator() ? h("a", { href }, t(text)) : t(text));
}

/**
 * @param {Statistics["days"]} days
 * @param {RoomFigures[]} rooms
 */
function charts(days, rooms) {
  const outcomes = [
    { key: "falls", label: t("Falls caught"), look: "fall" },
    { key: "false_alarms", label: t("False alarms"), look: "false" },
    { key: "unresolved", label: t("Unresolved"), look: "unresolved" },
  ];
  const byDay = { name: t("Day"), label: (/** @type {{ date: string }} */ day) => shortDate(day.date) };
  /** @param {number[]} values */
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const unwatched = rooms
    .map(({ camera_name, unwatched_hours }) => {
      const hours = CAUSES.map(({ keys }) => Math.round(sum(keys.map((cause) => unwatched_hours[cause] ?? 0))));
      return { camera_name, all: sum(hours), ...Object.fromEntries(CAUSES.map(({ key }, at) => [key, hours[at]])) };
    })
    .filter(({ all }) => all)
    .sort((a, b) => b.all - a.all);
  const causes = CAUSES.map((cause) => ({ ...cause, label: t(cause.label) }));
  const byRoom = { name: t("Room"), label: (/** @type {{ camera_name: string }} */ room) => room.camera_name };
  return h(
    "div.pair",
    card(t("Alarms by day"), columnChart(days, outcomes, byDay)),
    card(
      t("Hours unwatched"),
      unwatched.length
        ? rankChart(unwatched.slice(0, MOST_BARS), causes, byRoom)
        : empty(t("No room went unwatched for long.")),
    ),
  );
}
