// @ts-check
// The alarms of rooms on trial, one after the other, with a key for each outcome.

import { canRespond, get, items, post } from "../../kit/api.js";
import { fill, h } from "../../kit/dom.js";
import { dotted, exactly } from "../../kit/format.js";
import { t, tn } from "../../kit/locale.js";
import { action, card, empty, heading, hint, link } from "../../kit/widgets.js";
import { alarmHeadline, choicesOf, OUTCOMES } from "../../kit/words.js";
import { currentBoard } from "../../station/live.js";
import { evidence } from "./evidence.js";

/** @import { Alarm, AlarmDetail, Visit } from "../../kit/types.js" */

const MOST_AT_ONCE = 1000;
const LEAST_SHOWN_MS = 600; // so that a key which is pressed twice does not answer the next alarm too

/**
 * @param {string} [camera]
 * @returns {Promise<Alarm[]>}
 */
export const awaitingReview = (camera) =>
  items("/alarms", { trial: true, test: false, state: ["open", "acknowledged"], camera, limit: MOST_AT_ONCE });

/** @param {Visit} visit */
export async function review({ query, signal }) {
  await currentBoard();
  /** @type {Alarm[]} */
  let newestFirst = [];
  const skipped = new Set();
  const view = card();
  /** @type {unknown} */
  let last;
  let isBusy = false;

  /** @param {() => Promise<unknown>} [answer] One at a time, so that no key answers an alarm that is not yet shown. */
  async function next(answer) {
    if (isBusy) return;
    isBusy = true;
    try {
      await answer?.();
      const waiting = newestFirst.length ? newestFirst : await awaitingReview(query.camera);
      newestFirst = waiting.filter(({ id }) => !skipped.has(id));
      const alarm = newestFirst.at(-1);
      fill(view, alarm ? question(await get(`/alarms/${alarm.id}`)) : end(waiting.length), last);
      view.querySelector("video")?.play().catch(console.warn);
    } finally {
      isBusy = false;
    }
  }

  /** @param {number} left */
  function end(left) {
    if (!left) return empty(t("No alarm is left to review."));
    const again = () => next(async () => skipped.clear());
    return h("div", action(tn(left, "Review {n} alarm", "Review {n} alarms"), again, { look: "primary" }));
  }

  /** @param {AlarmDetail} alarm */
  function question(alarm) {
    /**
     * @param {string} outcome
     * @param {string} label
     */
    async function answer(outcome, label) {
      if (outcome) {
        await post("/alarms/resolve", { ids: [alarm.id], outcome });
        const correction = link(t("Correct the last one"), `#/alarms/${alarm.id}`);
        last = h("div.row", hint(`${alarm.camera_name}: ${label}`), correction);
      } else skipped.add(alarm.id);
      newestFirst.pop();
    }
    const buttons = [...choicesOf(OUTCOMES), ["", t("Skip")]].map(([outcome, label], index) =>
      action(`${index + 1} · ${label}`, () => next(() => answer(outcome, label)), {
        "aria-keyshortcuts": `${index + 1}`,
        disabled: true,
      }),
    );
    setTimeout(() => {
      for (const button of buttons) button.removeAttribute("disabled");
    }, LEAST_SHOWN_MS);
    return [
      h("h2", alarmHeadline(alarm)),
      hint(dotted(alarm.ward, exactly(alarm.raised_at), tn(newestFirst.length, "{n} left", "{n} left"))),
      canRespond() && h("div.row", buttons),
      h("div.stack.reviewed", evidence(alarm)),
    ];
  }

  /** @param {KeyboardEvent} event */
  function press({ key, repeat, ctrlKey, altKey, metaKey }) {
    if (!/^\d$/.test(key) || repeat || ctrlKey || altKey || metaKey) return;
    /** @type {HTMLElement | null} */ (view.querySelector(`[aria-keyshortcuts="${key}"]`))?.click();
  }
  addEventListener("keydown", press, { signal });
  await next();
  return [heading(t("Review the trial's alarms"), t("Watch each clip, and press the number of what happened.")), view];
}
