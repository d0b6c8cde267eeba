// The other side of a possible change, for any record that can have one.
import { html } from "../vendor/preact.js";
import { day } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Chip } from "./basics.js";

const Rival = ({ rival, label }) =>
  html`<p class="rival">
    <${Chip} tone="warning">${label}<//>
    <a dir="auto" href=${address("memories", rival.id)}>${rival.text}</a>
    <span class="muted">${day(rival.at)}${rival.speaker && `, said by ${rival.speaker}`}</span>
  </p>`;

/** Draws the record's own text, its children, after what may have changed it and before what it may change. */
export const Rivals = ({ of, children }) => [
  of.possibly_replaced_by.map((rival) => html`<${Rival} rival=${rival} label="Possibly changed to" />`),
  children,
  of.possibly_replaces.map((rival) => html`<${Rival} rival=${rival} label="Possible change from" />`),
];
