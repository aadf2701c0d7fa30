// @ts-check
// The guided test: a few safe falls that an installer stages in one room.

import { get, post } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";
import { when } from "../kit/format.js";
import { action, badge, card, hint, link, note } from "../kit/widgets.js";
import { askBeforeLeaving } from "./edits.js";
import { cameraFrame } from "./frame.js";

/** @typedef {{ kind: string, at: string, caught: boolean }} StagedFall */

const PLACES = {
  in_the_open: ["In the open", "Lay the mattress in the middle of the room, and walk a few steps towards it."],
  beside_the_bed: ["Beside the bed", "Lay it beside the bed or the usual chair. Sit there, and then stand up."],
  far_from_the_camera: ["Far from the camera", "Lay it on the part of the floor that the camera sees worst."],
};
const THEN = "Drop to your knees and roll onto your side in one movement. Lie still for 30 seconds, and then get up.";

/** @param {import("../kit/types.js").Visit} visit */
export async function stagedFalls({ id, signal }) {
  const [camera, { rooms }] = await Promise.all([get(`/cameras/${id}`), get("/performance", { camera: id })]);
  /** @type {StagedFall[]} */
  const done = rooms[0]?.staged_falls ?? [];
  const running = new Set();

  /** @param {[string, string[]]} place */
  function step([kind, [title, how]]) {
    const controls = h("div.row", { role: "status" });
    /** @param {StagedFall | undefined} fall */
    function offer(fall) {
      running.delete(kind);
      fill(
        controls,
        camera.mode === "trial" && action(fall ? "Do it again" : "Start", start),
        fall && badge(fall.caught ? ["Caught", "check", "good"] : ["Missed", "warning", "danger"]),
        fall && h("small", when(fall.at)),
      );
    }
    function start() {
      const beganAt = performance.now();
      running.add(kind);
      const finish = async () =>
        offer(await post(`/cameras/${id}/staged-falls`, { kind, took_s: (performance.now() - beganAt) / 1000 }));
      fill(
        controls,
        h("strong", "Do the fall now."),
        action("I am up again", finish, { look: "primary" }),
        action("Cancel", () => offer(done.find((each) => each.kind === kind))),
      );
    }
    offer(done.find((each) => each.kind === kind));
    return card(title, hint(`${how} ${THEN}`), controls);
  }

  return [
    cameraFrame(camera),
    askBeforeLeaving(() => running.size > 0, "A staged fall is under way. Press I am up again, to record it.", signal),
    note(
      "warning",
      "Only a fit adult does this, onto a thick mattress, with a colleague at hand and no resident in the room.",
    ),
    camera.mode === "trial"
      ? hint("Press Start, and do the fall within five minutes. Its alarms count as drills, apart from real falls.")
      : h(
          "div.row",
          hint("Put the room on trial first, so that nobody is called."),
          link("Open the room", `#/rooms/${id}`),
        ),
    Object.entries(PLACES).map(step),
  ];
}
