// @ts-check
// Making a model from the active one and the site's own alarms.

import { post, withQuery } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { count, period } from "../kit/format.js";
import { form, input } from "../kit/forms.js";
import { table } from "../kit/tables.js";
import { card, hint, link, note } from "../kit/widgets.js";
import { CHECKING } from "./model.js";

/** @typedef {{ alarms: number, before: number, after: number }} Replay */

const KINDS = { false_alarms: "False alarms", falls: "Real falls", missed_falls: "Missed falls" };

/** @type {Record<string, (row: Replay & { kind: string }) => unknown>} */
const COLUMNS = {
  "Latest alarms": ({ kind, alarms }) => `${kind}: ${alarms}`,
  "Ring now": ({ before }) => before,
  "Would ring": ({ after }) => after,
};

/** @type {(label: string, name: string) => unknown} */
const day = (label, name) => input(label, name, { type: "date", max: "2999-12-31" });

/** @param {() => Promise<unknown>} reload */
export function adaptCard(reload) {
  /** @param {{ from: string, to: string }} days */
  async function adapt({ from, to }) {
    const { model, result } = await post(withQuery("/models/adapt", period(from, to)), undefined, CHECKING);
    await reload();
    const learnt = `${count(result.learnt_false_alarms, "false alarm")} and ${count(result.learnt_missed_falls, "missed fall")}`;
    const rows = Object.entries(KINDS).map(([key, kind]) => ({ kind, ...result[key] }));
    return [
      note(
        "good",
        `The new model "${model.name}" has learnt from ${learnt}, and is not active. The alarms below were held back to test it.`,
      ),
      result.falls.after < result.falls.before &&
        note("danger", "The test lost a real fall. The model has learnt that one too, but may lose others."),
      table(COLUMNS, rows),
      h("div.row", link("Try it in shadow", `#/setup/models/${model.id}`)),
    ];
  }
  return card(
    "Adapt to this home",
    hint(
      "Makes a new model from the active one and your resolved alarms. With no dates it uses all. It is not activated.",
    ),
    form(h("div.fields", day("First day", "from"), day("Last day", "to")), "Adapt", adapt),
  );
}
