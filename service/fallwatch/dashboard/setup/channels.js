// The list of channels, each with its test button.

import { items } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { dotted } from "../kit/format.js";
import { icon } from "../kit/icons.js";
import { morph } from "../kit/morph.js";
import { table } from "../kit/tables.js";
import { badge, card, heading, link } from "../kit/widgets.js";
import { CHANNEL_KINDS } from "../kit/words.js";
import { onBoard } from "../station/live.js";
import { testButton } from "./channel.js";
import { setupTabs } from "./frame.js";

const COLUMNS = {
  Channel: ({ id, name, kind, url }) => [
    h("a", { href: `#/setup/channels/${id}` }, name),
    h("small", dotted(CHANNEL_KINDS[kind], url)),
  ],
  Hears: ({ wards, escalation_only }) => [
    wards?.join(", ") ?? "Every ward",
    escalation_only && h("small", "Only when escalated"),
  ],
  Status: ({ failing, pending, error }) => [
    badge(
      failing
        ? ["Failing", "warning", "danger"]
        : error
          ? ["Retrying", "clock", "warning"]
          : ["No trouble", "check", "good"],
    ),
    h("small", dotted(pending && `${pending} waiting`, error)),
  ],
  Test: testButton,
};

export async function channels({ signal }) {
  const list = card();
  const none = "No channel yet, so alarms reach only open dashboards.";
  const load = async () => morph(list, table(COLUMNS, await items("/channels"), none));
  await load();
  onBoard((board) => board && load(), signal);
  const add = link([icon("plus"), "Add a channel"], "#/setup/add-channel", "primary");
  return [setupTabs(), heading("Channels", "Where alarms go, besides this dashboard.", add), list];
}
