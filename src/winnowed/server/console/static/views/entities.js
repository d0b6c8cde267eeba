import { Trash2, Waypoints } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { capital, count, number } from "../lib/format.js";
import { address, go, refine } from "../lib/router.js";
import { Button, Card, Empty, Header, importAction, SearchField } from "../parts/basics.js";
import { Graph } from "../parts/graph.js";
import { Loaded, Pages, useLoad } from "../parts/loading.js";
import { forget } from "../parts/forgetting.js";
import { memoryRow } from "../parts/memory.js";
import { merge, split } from "../parts/merging.js";

const OWNER = "owner";
const KINDS = ["person", "animal", "place", "organisation", "thing"];
const PAGE = 15;
const nodesThatFit = () => (innerWidth < 700 ? 12 : 30);

function About({ entity }) {
  const erase = () =>
    forget({
      title: "Forget all about this entity?",
      what: `${entity.name}, named in ${count(entity.mentions, "memory", "memories")}`,
      target: { entity: entity.id },
      then: () => go(address("entities"), { replace: true }),
    });
  const actions =
    canWrite() &&
    html`<${Button} kind="small" onClick=${() => merge(entity)}>Merge<//><${Button} kind="small" onClick=${() => split(entity)}>Split<//>
      <${Button} kind="small" icon=${Trash2} onClick=${erase}>Forget<//>`;
  const load = (past) => async ({ limit, offset }) =>
    (await call("entity_memories", { entity: entity.id, past, limit: offset + limit })).slice(offset);
  const none = (text) => html`<p class="muted">${text}</p>`;
  return html`<${Card} title="Memories of ${entity.name}" aside=${actions}>
    ${entity.aliases.length > 0 && html`<p class="muted">Also called ${entity.aliases.join(", ")}.</p>`}
    <${Pages} from=${load(false)} size=${PAGE} inputs=${entity.id} empty=${none("None that still holds.")}>${memoryRow}<//>
  <//>
  <${Card} title="No longer true">
    <${Pages} from=${load(true)} size=${PAGE} inputs=${entity.id} empty=${none("Nothing has changed or ended.")}>${memoryRow}<//>
  <//>`;
}

function Directory({ id, q }) {
  const load = ({ limit, offset }) => call("entities", { name: q, past: true, limit, offset });
  return html`<div class="card stack">
    <${SearchField} label="Find an entity" placeholder="A name" value=${q} onSearch=${(name) => refine({ q: name })} />
    <${Pages} from=${load} size=${PAGE} inputs=${q} list="choices" empty=${html`<p class="muted">No entity has that name.</p>`}>
      ${(entity) => html`<li key=${entity.id}>
        <a href=${address("entities", entity.id, { q })} aria-current=${entity.id === id ? "true" : null}>
          <span class="dot ${entity.kind}" /><span class="grow">${entity.name}</span><span class="muted">${number(entity.mentions)}</span>
        </a>
      </li>`}
    <//>
  </div>`;
}

export function Entities({ id, query }) {
  async function load() {
    const graph = await call("entity_map", { entity: id, limit: nodesThatFit() });
    const isBare = graph.entities.length + graph.past_entities.length === 0;
    return { focus: id, graph, isEmpty: isBare && (await call("entities", { past: true, limit: 1 })).length === 0 };
  }
  const found = useLoad(load, [id]);
  function draw({ focus, graph }) {
    const entity = [...graph.entities, ...graph.past_entities].find((each) => each.id === focus);
    const aside = focus ? html`<a href=${address("entities")}>Show the most named</a>` : "Choose one to explore around it";
    return html`<div class="stack">
      <${Card} title=${entity ? `Around ${entity.name}` : "The most named"} aside=${aside}>
        <${Graph} graph=${graph} focus=${focus} />
        <div class="meta">
          ${KINDS.map((kind) => html`<span><span class="dot ${kind}" /> ${capital(kind)}</span>`)}
          <span>→ A stated relation</span><span>⋯ A past one</span><span>┄ Named together, or spoke of</span>
        </div>
      <//>
      ${entity && focus === id && focus !== OWNER && html`<${About} entity=${entity} />`}
    </div>`;
  }
  return html`<${Header} title="Entities" about="The people, places and things that memories name." />
    ${found.data?.isEmpty
      ? html`<div class="card"><${Empty} icon=${Waypoints} title="No entities yet" action=${importAction}>
          They appear when a memory names someone or something, as in “My manager is Sarah”.
        <//></div>`
      : html`<div class="split"><${Loaded} from=${found}>${draw}<//><${Directory} id=${id} q=${query.q} /></div>`}`;
}
