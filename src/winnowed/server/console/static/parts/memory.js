// A memory as it appears in any view, and what can be done to it.
import { Ban, Pencil, Pin, Trash2 } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { canWrite, scope, session, write } from "../lib/api.js";
import { boundary, capital, day, daysSince, local, quoted, today } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { address, go, returnTo, route } from "../lib/router.js";
import { Button, Chip, Choice, Field, Meter } from "./basics.js";
import { admit, pin, retract, save } from "./changes.js";
import { ask } from "./dialogs.js";
import { forget } from "./forgetting.js";
import { isLesson, LESSON_KINDS, LESSON_TAG, wording } from "./lessons.js";
import { act } from "./notices.js";
import { Rivals } from "./rivals.js";

export const typeNames = () =>
  Object.fromEntries(Object.keys(session.get().half_life_days).map((type) => [type, capital(type)]));

const freshness = (memory) =>
  2 ** (-daysSince(memory.last_said_at) / session.get().half_life_days[memory.type]);
const isShown = (memory) => route.get().id === memory.id;
/** The view under which a memory is opened, so that Back leads to the list that it was in. */
export const shelf = () => (route.get().view === "lessons" ? "lessons" : "memories");
const listed = (text) => text.split(",").map((tag) => tag.trim()).filter(Boolean);

export const standing = ({ progress, status }) => progress ?? status;

export const validity = ({ valid_from, valid_to }) =>
  valid_to ? `${boundary(valid_from)} to ${boundary(valid_to)}` : `Since ${boundary(valid_from)}`;

export function Labels({ memory }) {
  const isFinding = isLesson(memory);
  const tags = memory.tags.filter((tag) => !isFinding || tag !== LESSON_TAG);
  return html`<div class="meta">
    ${isFinding
      ? html`<${Chip} tone="lesson">Lesson<//><span>${LESSON_KINDS[memory.metadata.lesson]}</span>`
      : html`<${Chip} tone=${memory.type}>${capital(memory.type)}<//>`}
    ${standing(memory) !== "active" && html`<${Chip} tone=${memory.status === "active" ? "" : "warning"}>${capital(standing(memory))}<//>`}
    ${memory.pinned && html`<${Chip} tone="good">Pinned<//>`}
    ${memory.hedged && !isFinding && html`<${Chip}>Unsure<//>`}
    <span>${memory.valid_to ? validity(memory) : day(memory.said_at)}</span>
    ${memory.speaker && !isFinding && html`<span>said by ${memory.speaker}</span>`}
    ${memory.project && memory.project !== scope().project && html`<span>in ${memory.project}</span>`}
    ${tags.map((tag) => html`<a href=${address("memories", null, { tag })}>#${tag}</a>`)}
  </div>`;
}

export function Flag({ memory: { id, text, flag } }) {
  const clear = () => act("flag", { id, reason: null }, `Cleared the flag on ${quoted(text)}`, { undo: () => write("flag", { id, reason: flag }) });
  return (
    flag &&
    html`<div class="meta">
      <${Chip} tone="warning">Flagged<//><span>${capital(plainly(flag, "a"))}</span>
      ${canWrite() && html`<${Button} kind="small" onClick=${clear}>It still holds<//>`}
    </div>`
  );
}

export const Meters = ({ memory }) =>
  html`<div class="meters">
    <${Meter} label="Confidence" share=${memory.confidence} />
    <${Meter} label="Freshness" share=${freshness(memory)} tone="wheat" />
  </div>`;

export const MemoryRow = ({ memory, below, children }) =>
  html`<li class="row">
    <div class="grow">
      <${Rivals} of=${memory}><a class="statement" dir="auto" href=${address(shelf(), memory.id)}>${wording(memory)}</a><//>
      <${Labels} memory=${memory} /><${Flag} memory=${memory} />${below}
    </div>
    ${children}
  </li>`;

export const memoryRow = (memory) => html`<${MemoryRow} key=${memory.id} memory=${memory} />`;

const fields = (memory, types, date) =>
  html`<${Field} as="textarea" label="Statement" name="text" rows="3" required defaultValue=${memory.text} />
    <div class="split even">
      <${Choice} label="Type" name="type" choices=${types} value=${memory.type} />
      <${Field} label="Date said" name="date" type="date" min="1000-01-01" max=${date > today() ? date : today()} required defaultValue=${date} />
    </div>
    <${Field} label="Tags, with commas between" name="tags" defaultValue=${memory.tags.join(", ")} />`;

// With no offset, the server reads it in this browser's zone.
const saidOn = (date) => (date === today() ? local(new Date().toISOString()) : `${date}T12:00:00`);

export function add() {
  const opened = today();
  ask({
    title: "Add a memory",
    body: fields({ text: "", type: "", tags: [] }, { "": "Work it out", ...typeNames() }, opened),
    confirm: "Remember",
    submit: ({ text, type, tags, date }) =>
      admit("remember", { content: text, type: type || null, tags: listed(tags), at: date === opened ? null : saidOn(date) }),
  });
}

export function edit(memory) {
  const date = local(memory.said_at).slice(0, 10);
  ask({
    title: "Edit this memory",
    body: html`${fields(memory, typeNames(), date)}
      <p class="muted">This mends the wording, and the old stays in its history. If it has changed since, add the new value as a memory.</p>`,
    confirm: "Save",
    async submit(given) {
      // What is left as it was is not sent, so that new words can give their own type and tags.
      const [edits, before] = [{ text: given.text }, {}];
      if (given.type !== memory.type) [edits.type, before.type] = [given.type, memory.type];
      if (given.tags !== memory.tags.join(", ")) [edits.tags, before.tags] = [listed(given.tags), memory.tags];
      if (given.date !== date) [edits.at, before.at] = [saidOn(given.date), memory.said_at];
      const saved = await save(memory.id, edits, before);
      if (isShown(memory)) go(address(shelf(), saved.id), { replace: true });
    },
  });
}

export const erase = (memory) =>
  forget({
    title: "Forget this memory?",
    what: memory.text,
    target: { id: memory.id },
    then: () => isShown(memory) && returnTo(shelf(), { replace: true }),
  });

/** As icons alone, unless `named`. */
export function Actions({ memory, named }) {
  const { pinned, status } = memory;
  const isCurrent = !["superseded", "retracted", "withdrawn"].includes(status) && !(status === "expired" && ["ended", "done"].includes(memory.ending));
  const action = (name, icon, onClick, kind) =>
    html`<${Button} icon=${icon} kind=${kind} onClick=${onClick} label=${named ? null : name}>${named && name}<//>`;
  return (
    canWrite() &&
    html`<div class="actions tight">
      ${isCurrent && [
        action("Edit", Pencil, () => edit(memory)),
        action(pinned ? "Unpin" : "Pin", Pin, () => pin(memory), pinned ? "on" : ""),
        action("Retract", Ban, () => retract(memory)),
      ]}
      ${action("Forget", Trash2, () => erase(memory))}
    </div>`
  );
}
