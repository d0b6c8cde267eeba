// The other side of a possible change, for any record that can have one.
import { html } from "../vendor/preact.js";
import { canWrite } from "../lib/api.js";
import { day } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Button, Chip } from "./basics.js";
import { decide } from "./changes.js";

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

/** Settles a record's possible change, or leads to Review if it has several. */
export function Decision({ of }) {
  const [first, second] = [...of.possibly_replaced_by, ...of.possibly_replaces];
  if (second) return html`<a href=${address("review")}>Decide in Review</a>`;
  const verdict = (operation, name) => html`<${Button} kind="small" onClick=${() => decide(operation, first.review_id)}>${name}<//>`;
  return (
    first &&
    canWrite() &&
    html`<div class="actions decision">
      ${verdict("accept", "It changed")}${verdict("keep_both", "Both are true")}${verdict("reject", "The later is wrong")}
    </div>`
  );
}
