// What is open and what is coming.
import { Check, X } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { canWrite } from "../lib/api.js";
import { count, day, period } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Button, Card, Chip } from "./basics.js";
import { change } from "./changes.js";
import { Rivals } from "./rivals.js";

function Item({ item }) {
  const { id, text, form, when, overdue, hedged, at, moved_from } = item;
  const [was] = moved_from;
  return html`<li class="row">
    <div class="grow">
      <${Rivals} of=${item}><a class="statement" dir="auto" href=${address("memories", id)}>${text}</a><//>
      <div class="meta">
        ${overdue && html`<${Chip} tone="warning">Overdue<//>`}${hedged && html`<${Chip}>Unsure<//>`}
        <span>${when ? `${form === "task" ? "Due " : ""}${period(when)}` : `Said ${day(at)}`}</span>
        ${was && html`<span>Moved${was.when && ` from ${period(was.when)}`}</span>`}
      </div>
    </div>
    ${canWrite() &&
    html`<div class="closers">
      <${Button} icon=${Check} label="Done" onClick=${() => change("complete", item, "Marked as done")} />
      <${Button} icon=${X} label="Cancelled" onClick=${() => change("cancel", item, "Marked as cancelled")} />
    </div>`}
  </li>`;
}

const Items = ({ title, items, none }) =>
  html`<${Card} title=${title}>
    ${items.length > 0
      ? html`<ul class="rows">${items.map((item) => html`<${Item} key=${item.id} item=${item} />`)}</ul>`
      : html`<p class="muted">${none}</p>`}
  <//>`;

export const Agenda = ({ agenda, onMore }) =>
  html`<div class="stack agenda">
    <${Items} title="Open" items=${agenda.open} none="No task is open." />
    <${Items} title="Coming" items=${agenda.coming} none="Nothing is planned." />
    ${agenda.omitted > 0 && html`<${Button} onClick=${onMore} disabled=${!onMore}>${count(agenda.omitted, "more item")}<//>`}
  </div>`;
