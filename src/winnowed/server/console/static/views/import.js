import { Upload } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { canWrite, write } from "../lib/api.js";
import { capital, count, number } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { address } from "../lib/router.js";
import { duringVisit } from "../lib/visit.js";
import { Button, Card, Empty, Facts, Header, Icon, Problem } from "../parts/basics.js";
import { Whereabouts } from "../parts/dialogs.js";
import { Documents, PastImports } from "../parts/imported.js";
import { answer, dismiss, enqueue, show, uploads } from "../parts/uploads.js";
import { reflectAll } from "./episodes.js";

const STAGES = { waiting: "Waiting its turn", uploading: "Uploading", checking: "Checking", importing: "Importing", reading: "Reading" };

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
      ["Assumed", plainly(report.assumed.join("\n"))],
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
  return html`<${Card} title=${file.name} aside=${report ? "Imported" : question || stage === "waiting" ? cancel : stage && stop}>
    ${stage && stage !== "waiting" && html`<progress aria-label="Import progress" ...${total ? { max: total, value: done } : {}} />`}
    ${stage && html`<p>${STAGES[stage]} ${amount}</p>`}
    ${question &&
    html`<p role="alert">${capital(question.replace(`${file.name}: `, ""))}</p><${Whereabouts} />
      <div class="actions">${choices.map((choice) => html`<${Button} onClick=${() => answer(upload, choice)}>${choice}<//>`)}</div>`}
    ${report && html`<${Report} report=${report} />`}
    ${document && html`<p>Stored as a document. Recall can find it, and no memory is drawn from it.</p>`}
    <${Problem} error=${error && { message: error }} />
    ${isDocument && html`<div class="actions"><${Button} onClick=${() => storeDocument(upload)}>Store as a document<//></div>`}
  <//>`;
}

export function Import() {
  const readOnly = html`<div class="card"><${Empty} icon=${Upload} title="This key is read-only">Sign in with one that may write.<//></div>`;
  return html`<${Header} title="Import" about="Bring in your chats. Secrets are masked first, and importing twice changes nothing." />
    ${canWrite() ? html`<${Picker} />` : readOnly}
    ${uploads.use().map((upload) => html`<${Status} key=${upload.id} upload=${upload} />`)}
    <${PastImports} /><${Documents} />`;
}
