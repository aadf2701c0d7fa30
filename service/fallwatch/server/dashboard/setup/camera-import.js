// @ts-check
// Importing a list of cameras, after a look at what it would do.

import { items, upload, withQuery } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";
import { count, dotted, sentence } from "../kit/format.js";
import { input } from "../kit/forms.js";
import { table } from "../kit/tables.js";
import { action, badge, card, go, heading, hint, note, toast } from "../kit/widgets.js";
import { LABELS, labelled, trialTick } from "./camera-fields.js";
import { back } from "./frame.js";

/**
 * @typedef {{ key: string, old: string | null, new: string | null }} Change
 * @typedef {{
 *   row: number, action: string, name: string | null, id: string | null, ward: string | null,
 *   mode: string | null, changes: Change[], errors: string[],
 * }} Row
 */

const EXAMPLE = "Room,Ward,Stream address,User name,Password\nRoom 12,East,rtsp://10.0.0.12/sub,viewer,…";
/** @type {Record<string, [words: string, icon: string, tone: string]>} */
const ACTIONS = {
  refuse: ["Wrong", "warning", "danger"],
  change: ["Change", "check", "busy"],
  add: ["Add", "plus", "good"],
  keep: ["No change", "check", "quiet"],
};

/** @type {Record<string, (row: Row) => unknown>} */
const COLUMNS = {
  Row: ({ row }) => row,
  Room: ({ name, id, ward }) => [name ?? id ?? "–", h("small", ward)],
  "What happens": ({ action, mode, changes, errors }) => [
    badge(ACTIONS[action]),
    action === "add" && mode !== "on" && h("small", mode === "trial" ? "On trial" : "Switched off"),
    (errors.length ? errors.map(labelled) : changes.map(describe)).map((text) => h("small", text)),
  ],
};

/** @param {Change} change */
const describe = ({ key, old, new: fresh }) =>
  `${LABELS[key] ?? key}: ${old === null ? "changes" : `${old || "none"} → ${fresh || "none"}`}`;

export function importCameras() {
  const result = h("div.stack", { "aria-live": "polite" });
  const trial = trialTick("Add new cameras on trial");
  /** @type {File | null} */
  let list = null;
  let looks = 0;

  /**
   * A browser cannot send a file that has changed since it was chosen, and tells of no choice that repeats the last.
   * @param {{ target: HTMLInputElement }} event
   */
  async function choose({ target }) {
    const file = target.files?.[0];
    if (!file) return;
    list = new File([await file.arrayBuffer()], file.name);
    target.value = "";
    await look();
  }

  async function look() {
    const [own, file, query] = [++looks, list, { mode: trial.querySelector("input:checked") && "trial" }];
    if (!file) return;
    fill(result, hint(`Reading ${file.name}…`));
    const content = await Promise.all([
      upload(withQuery("/cameras/import/preview", query), file),
      items("/wards"),
    ]).then(
      ([answer, wards]) => preview(answer, wards, () => importList(withQuery("/cameras/import", query), file)),
      (error) => note("danger", sentence(error.message)),
    );
    if (own === looks) fill(result, card(file.name, content));
  }

  trial.onchange = look;
  return [
    back("Cameras", "#/setup/cameras"),
    heading("Import a list", "It adds new cameras, and updates those that are here already."),
    card(
      null,
      hint("A spreadsheet or a CSV file of up to 500 cameras. Nothing changes until you press Import."),
      h("pre", EXAMPLE),
      input("List of cameras", "file", { type: "file", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt", onchange: choose }),
      trial,
    ),
    result,
  ];
}

/**
 * @param {{ rows: Row[], ignored_columns: string[] }} answer
 * @param {{ name: string }[]} wards
 * @param {() => Promise<void>} proceed
 */
function preview({ rows, ignored_columns: ignored }, wards, proceed) {
  const named = new Set(rows.filter(({ errors }) => !errors.length).map(({ ward }) => ward));
  const newWards = [...named].filter((ward) => !wards.some(({ name }) => name === ward));
  const groups = Object.keys(ACTIONS).map((kind) => rows.filter(({ action }) => action === kind));
  const [wrong, changed, added, kept] = groups.map((group) => group.length);
  const summary = dotted(`${added} to add`, `${changed} to change`, `${kept} unchanged`);
  return [
    wrong
      ? note("danger", `Nothing can be imported. Correct ${count(wrong, "row")}, save the file, and choose it again.`)
      : h("div.row", added + changed > 0 && action("Import", proceed, { look: "primary" }), h("strong", summary)),
    newWards.length > 0 && note("warning", `These wards are new, so check their spelling: ${newWards.join(", ")}.`),
    ignored.length > 0 && note("warning", `These columns are ignored: ${ignored.join(", ")}.`),
    h("div.import-preview", table(COLUMNS, groups.flat(), "")),
  ];
}

/** @type {(path: string, file: File) => Promise<void>} */
async function importList(path, file) {
  const { added, changed } = await upload(path, file);
  toast(`Added ${count(added.length, "camera")}, and changed ${changed.length}.`);
  go("#/setup/cameras");
}
