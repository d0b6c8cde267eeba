// Making two entities one, and one entity two.
import { html, useState } from "../vendor/preact.js";
import { call, changed, write } from "../lib/api.js";
import { capital, count } from "../lib/format.js";
import { address, go } from "../lib/router.js";
import { Choice, Problem, SearchField } from "./basics.js";
import { ask } from "./dialogs.js";
import { Load } from "./loading.js";
import { notify } from "./notices.js";

const MOST_CHOICES = 30;
const MOST_MEMORIES = 1000;
const MOST_PLANNED = 20;

const namesOf = ({ name, aliases }) => [name, ...aliases];

async function memoriesOf(entity, limit) {
  const both = await Promise.all([false, true].map((past) => call("entity_memories", { entity: entity.id, past, limit })));
  return both.flat();
}

const Plan = ({ kept, other, moving }) =>
  html`<p><strong>${other.name} becomes another name of ${kept.name},</strong> and brings ${count(other.mentions, "memory", "memories")}.${" "}
      No text changes, and Split parts them again.</p>
    <ul class="plan" aria-label="What moves" tabindex="0">${moving.map(({ text }) => html`<li>${text}</li>`)}</ul>`;

function Others({ kept, onPick }) {
  const [[name, search], [picked, setPicked]] = [useState(""), useState()];
  function pick(other) {
    const fill = (more) => setPicked((now) => (now.other === other ? { ...now, ...more } : now));
    setPicked({ other, moving: [] });
    onPick(other);
    memoriesOf(other, MOST_PLANNED).then((moving) => fill({ moving }), (error) => fill({ error }));
  }
  const load = async () => (await call("entities", { name, past: true, limit: MOST_CHOICES })).filter(({ id }) => id !== kept.id);
  const choice = (each) =>
    html`<label key=${each.id}>
      <input type="radio" name="other" checked=${each.id === picked?.other.id} onChange=${() => pick(each)} />${" "}
      ${each.name} <span class="muted">${capital(each.kind)}, ${count(each.mentions, "memory", "memories")}</span>
    </label>`;
  return html`<${SearchField} label="Find the other" placeholder="A name" value=${name} onSearch=${search} />
    <${Load} from=${load} inputs=${name}>${(found) =>
      found.length
        ? html`<fieldset class="plan"><legend>Which is the same as ${kept.name}?</legend>${found.map(choice)}</fieldset>`
        : html`<p class="muted">No other entity has that name.</p>`}<//>
    ${picked && html`<${Plan} kept=${kept} ...${picked} /><${Problem} error=${picked.error} />`}`;
}

/** What `split_entity` must be given to take `other` out again. Namesakes are told apart by their memories. */
async function partingOf(kept, other) {
  const taken = namesOf(kept).map((name) => name.toLowerCase());
  if (!namesOf(other).some((name) => taken.includes(name.toLowerCase()))) return { alias: namesOf(other) };
  return { memory_ids: (await memoriesOf(other, MOST_MEMORIES)).map(({ id }) => id) };
}

export function merge(kept) {
  let other;
  ask({
    title: `Merge another entity into ${kept.name}`,
    body: html`<${Others} kept=${kept} onPick=${(picked) => (other = picked)} />`,
    confirm: "Merge",
    async submit() {
      if (!other) throw new Error("Choose the other entity from the list.");
      const parting = { entity: kept.id, kind: other.kind, ...(await partingOf(kept, other)) };
      await write("merge_entities", { keep: kept.id, other: other.id });
      notify(`Merged ${other.name} into ${kept.name}.`, { undo: () => write("split_entity", parting) });
    },
  });
}

function Parts({ entity }) {
  const [alias, choose] = useState("");
  const choices = Object.fromEntries([["", "None: choose memories"], ...entity.aliases.map((name) => [`=${name}`, name])]);
  const choice = ({ id, text }) => html`<label><input type="checkbox" name="memory" value=${id} /> ${text}</label>`;
  return html`${entity.aliases.length > 0 &&
    html`<${Choice} label="A name that is someone or something else" name="alias" choices=${choices} value=${alias} onChange=${({ target }) => choose(target.value)} />`}
    ${alias
      ? html`<p><strong>${alias.slice(1)} becomes an entity of its own,</strong> with every memory that uses that name.</p>`
      : html`<${Load} from=${() => memoriesOf(entity, MOST_MEMORIES)}>${(found) =>
          html`<fieldset class="plan"><legend>Which memories are about someone or something else?</legend>${found.map(choice)}</fieldset>`}<//>`}`;
}

export const split = (entity) =>
  ask({
    title: `Split ${entity.name} in two`,
    body: html`<${Parts} entity=${entity} />`,
    confirm: "Split",
    async submit({ alias }, data) {
      const parting = alias ? { alias: alias.slice(1) } : { memory_ids: data.getAll("memory") };
      const part = await write("split_entity", { entity: entity.id, ...parting });
      async function undo() {
        await call("merge_entities", { keep: entity.id, other: part.id });
        go(address("entities", entity.id), { replace: true });
        changed();
      }
      notify(`Split ${part.name} from ${entity.name}.`, { undo, link: ["Open", address("entities", part.id)] });
    },
  });
