// What staff should look into, short of an alarm: faults, failing channels, and rooms that went unwatched.

import { canRespond, isAdministrator, post } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { dotted, sentence, when } from "../kit/format.js";
import { icon } from "../kit/icons.js";
import { action, card, link } from "../kit/widgets.js";
import { refresh } from "../station/live.js";

const GAP_REASONS = {
  offline: "The camera was offline",
  stopped: "Fallwatch was stopped",
  snoozed: "It was snoozed",
  off: "It was switched off",
};

/** Gaps that still last show on their rooms instead. */
const endedGaps = (board) => board.gaps.filter((gap) => gap.ended_at);
const unrecordedFaults = (board) => board.unrecorded.filter((event) => event.type === "system.fault");

export const concernCount = (board) =>
  [board.faults, board.failing_channels, unrecordedFaults(board), endedGaps(board)].flat().length +
  board.wards.filter((ward) => !ward.protected).length +
  board.wards.flatMap((ward) => ward.rooms).filter((room) => ["offline", "degraded", "down"].includes(room.state))
    .length;

export function concerns(board) {
  const gaps = endedGaps(board);
  const lines = [
    ...unrecordedFaults(board).map(({ id, data, timestamp }) => line(id, sentence(data.reason), when(timestamp))),
    ...board.failing_channels.map(failingChannel),
    ...board.faults.map(fault),
    ...gaps.map(gap),
  ];
  const all = gaps.length > 1 && dismiss(`All ${gaps.length} rooms checked`, ...gaps.map(({ id }) => `/gaps/${id}`));
  return lines.length > 0 && h("aside", card("To check", h("ul.concerns", lines), all));
}

function failingChannel({ id, name, trouble }) {
  const mend = isAdministrator() && link("Open", `#/setup/channels/${id}`);
  return line(id, `Alarms may not reach ${name}`, sentence(trouble), mend);
}

function fault({ id, reason, last_at, times }) {
  const details = dotted(when(last_at), times > 1 && `${times} times`);
  return line(id, sentence(reason), details, dismiss("Dismiss", `/faults/${id}`));
}

function gap({ id, camera_name, ward, reason, began_at, ended_at }) {
  const details = `${GAP_REASONS[reason]} from ${when(began_at)} to ${when(ended_at)}. Look in: someone may be lying still.`;
  return line(id, `${camera_name} (${ward}) went unwatched`, details, dismiss("Room checked", `/gaps/${id}`));
}

const line = (key, title, details, answer) =>
  h("li", { "data-key": key }, icon("warning"), h("div", h("strong", title), h("p.muted", details), answer));

function dismiss(label, ...paths) {
  async function send() {
    for (const path of paths) await post(`${path}/dismiss`);
    await refresh();
  }
  return canRespond() && action(label, send);
}
