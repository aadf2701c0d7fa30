// @ts-check
// Where a model that runs in shadow and the active one disagree.

import { h } from "../../kit/dom.js";
import { dateAndTime, percent } from "../../kit/format.js";
import { t } from "../../kit/locale.js";
import { table } from "../../kit/tables.js";
import { card, hint } from "../../kit/widgets.js";
import { OUTCOMES, wordFor } from "../../kit/words.js";

/** @typedef {{ at: string, rang: string, alarm_id: string | null, outcome: string | null }} Disagreement */
/**
 * @typedef {object} ShadowFigures
 * @property {string} model_name
 * @property {number | null} watched_share
 * @property {number} both
 * @property {number} active_alone
 * @property {number} shadow_alone
 * @property {Disagreement[]} disagreements
 */

const MOST_ROWS = 50;

/** @param {{ camera_name: string, shadow: ShadowFigures | null }[]} rooms */
export function shadowReport(rooms) {
  const shadowed = rooms.flatMap(({ camera_name, shadow }) => (shadow ? [{ camera_name, ...shadow }] : []));
  /** @type {Record<string, (room: (typeof shadowed)[0]) => unknown>} */
  const counts = {
    [t("Room")]: (room) => [h("strong", room.camera_name), h("small", room.model_name)],
    [t("Share watched")]: ({ watched_share }) => (watched_share === null ? t("Not running") : percent(watched_share)),
    [t("Both models")]: (room) => room.both,
    [t("Only the active model")]: (room) => room.active_alone,
    [t("Only the shadow model")]: (room) => room.shadow_alone,
  };
  /** @param {Disagreement} each */
  const isLostFall = ({ rang, outcome }) => Number(rang === "active" && (outcome === "fall" || outcome === "assisted"));
  const cases = shadowed
    .flatMap(({ camera_name, disagreements }) => disagreements.map((each) => ({ camera_name, ...each })))
    .sort((a, b) => isLostFall(b) - isLostFall(a) || Date.parse(b.at) - Date.parse(a.at));
  /** @type {Record<string, (each: (typeof cases)[0]) => unknown>} */
  const details = {
    [t("When")]: ({ at, alarm_id }) =>
      alarm_id ? h("a", { href: `#/alarms/${alarm_id}` }, dateAndTime(at)) : dateAndTime(at),
    [t("Room")]: (each) => each.camera_name,
    [t("Seen by")]: ({ rang }) => (rang === "active" ? t("Only the active model") : t("Only the shadow model")),
    [t("Outcome")]: ({ rang, outcome }) =>
      wordFor(OUTCOMES, outcome) ?? (rang === "active" ? t("Unresolved") : t("No fall was recorded")),
  };
  const calm = shadowed.some(({ both }) => both)
    ? t("The two models have not disagreed.")
    : t("No alarm has been compared yet.");
  return (
    shadowed.length > 0 &&
    card(
      t("Shadow model"),
      hint(t("It rings nobody. Real falls that it would have missed are listed first.")),
      table(counts, shadowed),
      table(details, cases.slice(0, MOST_ROWS), calm),
    )
  );
}
