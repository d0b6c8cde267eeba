import { Library, Plus, Search, X } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { day, endOf } from "../lib/format.js";
import { address, refine } from "../lib/router.js";
import { Button, Choice, DateFilter, Empty, Header, importAction, SearchField } from "../parts/basics.js";
import { Pages } from "../parts/loading.js";
import { Actions, add, MemoryRow, Meters, typeNames } from "../parts/memory.js";

const SHOWN = {
  "": "Active",
  pinned: "Pinned",
  flagged: "Flagged",
  superseded: "Superseded",
  retracted: "Retracted",
  withdrawn: "Withdrawn",
  expired: "Expired",
  archived: "Archived",
  all: "Everything",
};

function filters({ q, type, show, on, tag }) {
  const byShown = { pinned: { pinned: true }, flagged: { flagged: true }, all: { status: null } };
  const standing = endOf(on) ? { as_of: endOf(on) } : (byShown[show] ?? { status: show });
  return { contains: q?.replace(/(^|\s)#(?=\S)/g, "$1"), search_tags: true, type, tags: tag && [tag], ...standing };
}

function Nothing({ query }) {
  if (Object.keys(query).length === 0) {
    return html`<${Empty} icon=${Library} title="No memories yet" action=${importAction}>
      Import your chats, add a memory, or connect an agent with <code>winnowed connect</code>.
    <//>`;
  }
  const action = query.q
    ? html`<a class="button" href=${address("recall", null, { q: query.q, on: query.on })}>Search by meaning</a>`
    : html`<a class="button" href=${address("memories")}>Clear the filters</a>`;
  return html`<${Empty} icon=${Search} title="No memory matches" action=${action}>
    Try fewer words, or other filters.
  <//>`;
}

export function Memories({ query }) {
  const set = (name) => (event) => refine({ [name]: event.target.value });
  const load = ({ limit, last }) => call("memories", { ...filters(query), newest_first: true, after: last?.id, limit });
  const isDated = !!endOf(query.on);
  const lifted = (name, text) => html`<${Button} icon=${X} kind="small" onClick=${() => refine({ [name]: "" })}>${text}<//>`;
  return html`<${Header} title="Memories" about="What your agent believes, newest first.">
      ${canWrite() && html`<${Button} icon=${Plus} kind="primary" onClick=${add}>Add a memory<//>`}
    <//>
    <div class="toolbar" role="search">
      <${SearchField} label="Search" placeholder="Words in a memory or its tags" value=${query.q} onSearch=${(q) => refine({ q })} />
      <${Choice} label="Type" choices=${{ "": "Any", ...typeNames() }} value=${query.type ?? ""} onChange=${set("type")} />
      <${Choice} label="Show" choices=${SHOWN} value=${query.show ?? ""} disabled=${isDated} onChange=${set("show")} />
      <${DateFilter} label="True on" name="on" query=${query} />
    </div>
    ${(isDated || query.tag) &&
    html`<div class="actions">
      ${isDated && lifted("on", `What was true on ${day(query.on)}`)}${query.tag && lifted("tag", `Tagged ${query.tag}`)}
    </div>`}
    <div class="card flush">
      <${Pages} from=${load} inputs=${query} empty=${html`<${Nothing} query=${query} />`}>
        ${(memory) => html`<${MemoryRow} key=${memory.id} memory=${memory}><${Meters} memory=${memory} /><${Actions} memory=${memory} /><//>`}
      <//>
    </div>`;
}
