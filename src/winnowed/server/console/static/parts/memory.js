// A memory as it appears in any view, and what can be done to it.
import { Ban, Pencil, Pin, Trash2 } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { canWrite, session, write } from "../lib/api.js";
import { capital, day, daysSince } from "../lib/format.js";
import { address, go, route } from "../lib/router.js";
import { Button, Chip, Choice, Field, Meter } from "./basics.js";
import { ask } from "./dialogs.js";
import { forget } from "./forgetting.js";
import { act, notify } from "./notices.js";
import { Rivals } from "./rivals.js";

export const typeNames = () =>
  Object.fromEntries(Object.keys(session.get().half_life_days).map((type) => [type, capital(type)]));

const freshness = (memory) =>
  2 ** (-daysSince(memory.last_said_at) / session.get().half_life_days[memory.type]);
const isShown = (memory) => route.get().id === memory.id;
const listed = (text) => text.split(",").map((tag) => tag.trim()).filter(Boolean);
export const maskedIn = ({ masked }) => (masked.length ? ` Masked: ${masked.join(", ")}.` : "");

export const standing = ({ progress, status }) => progress ?? status;

export const validity = ({ valid_from, valid_to }) =>
  valid_to ? `${day(valid_from)} to ${day(valid_to)}` : `Since ${day(valid_from)}`;

export const Labels = ({ memory }) =>
  html`<div class="meta">
    <${Chip} tone=${memory.type}>${capital(memory.type)}<//>
    ${standing(memory) !== "active" && html`<${Chip} tone=${memory.status === "active" ? "" : "warning"}>${capital(standing(memory))}<//>`}
    ${memory.pinned && html`<${Chip} tone="good">Pinned<//>`}
    ${memory.flag && html`<${Chip} tone="warning">Flagged<//>`}
    <span>${memory.valid_to ? validity(memory) : day(memory.said_at)}</span>
    ${memory.speaker && html`<span>said by ${memory.speaker}</span>`}
    ${memory.tags.map((tag) => html`<a href=${address("memories", null, { tag })}>#${tag}</a>`)}
  </div>`;

export const Meters = ({ memory }) =>
  html`<div class="meters">
    <${Meter} label="Confidence" share=${memory.confidence} />
    <${Meter} label="Freshness" share=${freshness(memory)} tone="wheat" />
  </div>`;

export const MemoryRow = ({ memory, children }) =>
  html`<li class="row">
    <div class="grow">
      <${Rivals} of=${memory}><a class="statement" dir="auto" href=${address("memories", memory.id)}>${memory.text}</a><//>
      <${Labels} memory=${memory} />
    </div>
    ${children}
  </li>`;

export const memoryRow = (memory) => html`<${MemoryRow} key=${memory.id} memory=${memory} />`;

const fields = (memory, types) =>
  html`<${Field} as="textarea" label="Statement" name="text" rows="3" required defaultValue=${memory.text} />
    <${Choice} label="Type" name="type" choices=${types} value=${memory.type} />
    <${Field} label="Tags, with commas between" name="tags" defaultValue=${memory.tags.join(", ")} />`;

export const add = () =>
  ask({
    title: "Add a memory",
    body: fields({ text: "", type: "", tags: [] }, { "": "Work it out", ...typeNames() }),
    confirm: "Remember",
    async submit({ text, type, tags }) {
      const memory = await write("remember", { content: text, type: type || null, tags: listed(tags) });
      notify(`${memory.repetitions ? "Already known, and reinforced." : "Remembered."}${maskedIn(memory)}`);
    },
  });

const edit = (memory) =>
  ask({
    title: "Edit this memory",
    body: html`${fields(memory, typeNames())}
      <p class="muted">New wording makes a new version. The old one stays in its history.</p>`,
    confirm: "Save",
    async submit({ text, type, tags }) {
      const saved = await write("update", { id: memory.id, text, type, tags: listed(tags) });
      notify(`Saved.${maskedIn(saved)}`, { undo: saved.id !== memory.id && saved.id });
      if (isShown(memory)) go(address("memories", saved.id));
    },
  });

/** As icons alone, unless `named`. */
export function Actions({ memory, named }) {
  const { id, pinned, status, text } = memory;
  const isCurrent = !["superseded", "retracted", "withdrawn"].includes(status) && !(status === "expired" && ["ended", "done"].includes(memory.ending));
  const action = (name, icon, onClick, kind) =>
    html`<${Button} icon=${icon} kind=${kind} onClick=${onClick} label=${named ? null : name}>${named && name}<//>`;
  const pin = () => act("pin", { id, pinned: !pinned }, pinned ? "Unpinned." : "Pinned. Nothing replaces it unreviewed.");
  const retract = () => act("retract", { id }, "Retracted, as never having been true.", id);
  const erase = () =>
    forget({
      title: "Forget this memory?",
      what: html`<blockquote>${text}</blockquote>`,
      target: { id },
      leaveFor: isShown(memory) && address("memories"),
    });
  return (
    canWrite() &&
    html`<div class="actions tight">
      ${isCurrent && [
        action("Edit", Pencil, () => edit(memory)),
        action(pinned ? "Unpin" : "Pin", Pin, pin, pinned ? "on" : ""),
        action("Retract", Ban, retract),
      ]}
      ${action("Forget", Trash2, erase)}
    </div>`
  );
}
