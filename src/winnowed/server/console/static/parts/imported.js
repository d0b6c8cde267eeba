// What was brought in earlier, and taking it out again.
import { Trash2, Undo2 } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite, write } from "../lib/api.js";
import { count, moment, number } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { Button, Card, Chip, Choice } from "./basics.js";
import { ask } from "./dialogs.js";
import { forget } from "./forgetting.js";
import { Pages } from "./loading.js";
import { notify, reportFailure } from "./notices.js";
import { dismiss } from "./uploads.js";

const PAGE = 10;
const STATES = { reading: ["Being read", "warning"], failed: ["Not all read", "bad"] };
const DATE_ORDERS = { "day-first": "Day first", "month-first": "Month first", "year-first": "Year first" };

const nameOf = ({ name, formats }) => name || `An import (${formats.join(", ")})`;
const dropReport = ({ id }) => dismiss((each) => each.report?.id === id);

const undo = (done) =>
  forget({
    title: "Undo this import?",
    what: `${nameOf(done)}. What it replaced holds again, and the file can be imported anew.`,
    operation: "undo_import",
    target: { id: done.id },
    confirm: "Undo the import",
    then: () => dropReport(done),
  });

async function redo(done) {
  const opened = location.href;
  // The memories that undoing it would erase are those that reading it again replaces.
  const plan = await call("undo_import", { id: done.id, dry_run: true }).catch(reportFailure);
  if (!plan || location.href !== opened) return;
  const replaced = plan.records.filter(({ kind }) => kind === "memory");
  const speakers = Object.entries(done.speakers);
  const zones = Object.fromEntries([done.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone]));
  const speaker = ([name, said]) =>
    html`<label><input type="checkbox" name="me" value=${name} defaultChecked=${done.me.includes(name)} /> ${name} <span class="muted">${count(said, "message")}</span></label>`;
  ask({
    title: "Redo this import",
    body: html`<blockquote>${nameOf(done)}</blockquote>
      ${speakers.length > 0 && html`<fieldset class="plan"><legend>Which of these is you?</legend>${speakers.map(speaker)}</fieldset>`}
      ${done.timezone && html`<${Choice} label="Time zone" name="timezone" choices=${zones} value=${done.timezone} />`}
      ${done.date_order && html`<${Choice} label="Dates" name="date_order" choices=${DATE_ORDERS} value=${done.date_order} />`}
      <p><strong>Its ${count(done.messages, "message")} will be read again, in place of its ${count(plan.memories, "memory", "memories")}.</strong>${" "}
        Pins and edits of those are lost.</p>
      ${replaced.length > 0 &&
      html`<ul class="plan" aria-label="What is replaced" tabindex="0">
        ${replaced.map(({ text }) => html`<li>${text}</li>`)}
        ${plan.memories > replaced.length && html`<li class="muted">And ${number(plan.memories - replaced.length)} more</li>`}
      </ul>`}`,
    confirm: "Read it again",
    danger: true,
    async submit({ timezone, date_order }, data) {
      await write("redo_import", { id: done.id, me: speakers.length ? data.getAll("me") : null, timezone, date_order, wait: false });
      dropReport(done);
      notify(`Queued to be read again: ${nameOf(done)}`);
    },
  });
}

const Past = ({ done }) =>
  html`<li class="row">
    <div class="grow">
      <span class="statement">${nameOf(done)}</span>
      <div class="meta">
        ${STATES[done.status] && html`<${Chip} tone=${STATES[done.status][1]}>${STATES[done.status][0]}<//>`}
        <span>${moment(done.created_at)}</span><span>${count(done.conversations, "conversation")}</span>
        <span>${count(done.messages, "message")}${done.unread > 0 && `, ${number(done.unread)} unread`}</span>
        <span>${count(done.memories, "memory", "memories")}</span>
        ${done.me.length > 0 && html`<span>as ${done.me.join(", ")}</span>`}
      </div>
      ${done.error && html`<p class="failure">${plainly(done.error)}</p>`}
    </div>
    ${canWrite() &&
    html`<div class="actions">
      ${done.messages > 0 && html`<${Button} kind="small" onClick=${() => redo(done)}>Redo<//>`}
      <${Button} kind="small" icon=${Undo2} onClick=${() => undo(done)}>Undo<//>
    </div>`}
  </li>`;

export const PastImports = () =>
  html`<${Card} title="Imports so far">
    <${Pages} from=${({ limit, offset }) => call("imports", { limit, offset })} size=${PAGE} inputs="imports"
      isUnfinished=${(found) => found.some((each) => each.status === "reading")} empty=${html`<p class="muted">None yet.</p>`}>
      ${(done) => html`<${Past} key=${done.id} done=${done} />`}
    <//>
  <//>`;

function Document({ document: { id, name, title, chunk_count, updated_at } }) {
  const then = () => dismiss((each) => each.document?.id === id);
  const erase = () => forget({ title: "Forget this document?", what: name, target: { id }, then });
  return html`<li class="row">
    <div class="grow">
      <span class="statement" dir="auto">${title || name}</span>
      <div class="meta">
        <span>${moment(updated_at)}</span><span>${count(chunk_count, "part")}</span>${title && title !== name && html`<span>${name}</span>`}
      </div>
    </div>
    ${canWrite() && html`<${Button} kind="small" icon=${Trash2} onClick=${erase}>Forget<//>`}
  </li>`;
}

export const Documents = () =>
  html`<${Card} title="Documents">
    <${Pages} from=${({ limit, offset }) => call("documents", { limit, offset })} size=${PAGE} inputs="documents"
      empty=${html`<p class="muted">None yet. A file that is not a chat can be stored as one.</p>`}>
      ${(document) => html`<${Document} key=${document.id} document=${document} />`}
    <//>
  <//>`;
