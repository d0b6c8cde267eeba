import { Undo2, Upload } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { call, canWrite, write } from "../lib/api.js";
import { capital, count, moment, number } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { address } from "../lib/router.js";
import { duringVisit } from "../lib/visit.js";
import { Button, Card, Chip, Choice, Empty, Facts, Header, Icon, Problem } from "../parts/basics.js";
import { ask, Whereabouts } from "../parts/dialogs.js";
import { forget } from "../parts/forgetting.js";
import { Pages } from "../parts/loading.js";
import { notify } from "../parts/notices.js";
import { answer, dismiss, enqueue, show, uploads } from "../parts/uploads.js";
import { reflectAll } from "./episodes.js";

const STAGES = { waiting: "Waiting its turn", uploading: "Uploading", checking: "Checking", importing: "Importing", reading: "Reading" };
const STATES = { reading: ["Being read", "warning"], failed: ["Not all read", "bad"] };
const DATE_ORDERS = { "day-first": "Day first", "month-first": "Month first", "year-first": "Year first" };

function Picker() {
  const [isOver, setOver] = useState(false);
  const hover = (over) => (event) => {
    event.preventDefault();
    setOver(over);
  };
  function drop(event) {
    hover(false)(event);
    enqueue([...event.dataTransfer.files]);
  }
  function choose({ target }) {
    enqueue([...target.files]);
    target.value = "";
  }
  return html`<label class="empty drop ${isOver ? "over" : ""}" onDragOver=${hover(true)} onDragLeave=${hover(false)} onDrop=${drop}>
    <${Icon} of=${Upload} /><strong>Choose a file, or drop some here</strong>
    <span class="muted">An export or zip from ChatGPT, Claude, Claude Code, Codex, Cursor, WhatsApp, Telegram, Slack, mem0 or Winnowed, a CSV file, or a plain transcript.</span>
    <${Whereabouts} />
    <input type="file" multiple onChange=${choose} />
  </label>`;
}

const tallied = (counts) => Object.entries(counts).map(([name, n]) => `${name} (${number(n)})`).join(", ");

const Report = ({ report }) =>
  html`<${Facts} of=${[
      ["Format", Object.keys(report.formats).join(", ")],
      ["Conversations", number(report.conversations)],
      ["New messages", number(report.stored)],
      ["Skipped", report.skipped && `${number(report.skipped)} already stored, empty or system prompts`],
      ["Mended", report.mended && count(report.mended, "message")],
      ["Memories", number(report.memories)],
      ["Restored", report.restored && number(report.restored)],
      ["You are", report.me.join(", ")],
      ["Assumed", report.assumed.map(plainly).join(" ")],
      ["Masked", report.masked.join(", ")],
      ["Left out", tallied(report.ignored)],
      ["Not understood", tallied(report.unknown)],
      ["Damaged", tallied(report.damaged)],
    ]} />
    ${report.failures.map(({ file, conversation, cause }) => html`<p class="failure">${conversation ?? file}: ${plainly(cause)}</p>`)}
    <div class="actions">
      <a class="button primary" href=${address("memories")}>See the memories</a>
      <a class="button" href=${address("pipeline")}>See what was dropped</a>
      <${Button} onClick=${() => reflectAll({ idle_minutes: 0 })}>Find episodes and artifacts<//>
    </div>`;

/** A file's bytes, as the API takes them. */
const asContent = (file) =>
  new Promise((onload, onerror) => {
    const reader = new FileReader();
    reader.onload = () => onload(reader.result);
    reader.onerror = () => onerror(reader.error);
    reader.readAsDataURL(new Blob([file], { type: "application/octet-stream" }));
  });

async function storeDocument(upload) {
  try {
    const content = await duringVisit(asContent(upload.file));
    show(upload, { document: (await write("ingest", { content, name: upload.file.name })).document });
  } catch (error) {
    show(upload, { error: error.message });
  }
}

function Status({ upload }) {
  const { id, file, stopper, stage, done, total, question, choices, report, document, error, isDocument } = upload;
  const amount = total ? `${number(done)} of ${number(total)}` : done ? number(done) : "";
  const drop = () => dismiss((each) => each.id === id);
  const cancel = html`<${Button} kind="small" onClick=${drop}>Cancel<//>`;
  const stop = html`<${Button} kind="small" onClick=${() => stopper.abort()}>Stop<//>`;
  const erase = () => forget({ title: "Forget this document?", what: file.name, target: { id: document.id }, then: drop });
  return html`<${Card} title=${file.name} aside=${report ? "Imported" : question || stage === "waiting" ? cancel : stage && stop}>
    ${stage && stage !== "waiting" && html`<progress aria-label="Import progress" ...${total ? { max: total, value: done } : {}} />`}
    ${stage && html`<p>${STAGES[stage]} ${amount}</p>`}
    ${question &&
    html`<p role="alert">${capital(question.replace(`${file.name}: `, ""))}</p><${Whereabouts} />
      <div class="actions">${choices.map((choice) => html`<${Button} onClick=${() => answer(upload, choice)}>${choice}<//>`)}</div>`}
    ${report && html`<${Report} report=${report} />`}
    ${document &&
    html`<div class="actions">
      <p>Stored as a document. Recall can find it, and no memory is drawn from it.</p><${Button} kind="small" onClick=${erase}>Forget<//>
    </div>`}
    <${Problem} error=${error && { message: error }} />
    ${isDocument && html`<div class="actions"><${Button} onClick=${() => storeDocument(upload)}>Store as a document<//></div>`}
  <//>`;
}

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

function redo(done) {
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
      <p><strong>Its ${count(done.messages, "message")} will be read again, in place of its ${count(done.memories, "memory", "memories")}.</strong>${" "}
        Pins and edits of those are lost.</p>`,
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

export function Import() {
  const readOnly = html`<div class="card"><${Empty} icon=${Upload} title="This key is read-only">Sign in with one that may write.<//></div>`;
  return html`<${Header} title="Import" about="Bring in your chats. Secrets are masked first, and importing twice changes nothing." />
    ${canWrite() ? html`<${Picker} />` : readOnly}
    ${uploads.use().map((upload) => html`<${Status} key=${upload.id} upload=${upload} />`)}
    <${Card} title="Imports so far">
      <${Pages} from=${({ limit, offset }) => call("imports", { limit, offset })} size=${10}
        isUnfinished=${(found) => found.some((each) => each.status === "reading")} empty=${html`<p class="muted">None yet.</p>`}>
        ${(done) => html`<${Past} key=${done.id} done=${done} />`}
      <//>
    <//>`;
}
