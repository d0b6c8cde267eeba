import { Lightbulb, Search } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call } from "../lib/api.js";
import { refine } from "../lib/router.js";
import { Choice, Empty, Header, importAction, SearchField } from "../parts/basics.js";
import { Citations, LESSON_KINDS, LESSON_TAG } from "../parts/lessons.js";
import { Pages } from "../parts/loading.js";
import { Actions, MemoryRow } from "../parts/memory.js";

const SHOWN = { "": "Active", flagged: "Flagged", superseded: "Outdated" };

const filters = ({ q, kind, show }) => ({
  contains: q,
  tags: [LESSON_TAG],
  where: { lesson: { in: kind ? [kind] : Object.keys(LESSON_KINDS) } },
  ...(show === "flagged" ? { flagged: true } : { status: show }),
});

export function Lessons({ query }) {
  const set = (name) => (event) => refine({ [name]: event.target.value });
  const load = ({ limit, last }) => call("memories", { ...filters(query), newest_first: true, after: last?.id, limit });
  const nothing = Object.keys(query).length
    ? html`<${Empty} icon=${Search} title="No lesson matches">Try fewer words, or other filters.<//>`
    : html`<${Empty} icon=${Lightbulb} title="No lessons yet" action=${importAction}>
        They come from a coding agent's work. Connect one with <code>winnowed connect</code>, or import its sessions.
      <//>`;
  return html`<${Header} title="Lessons" about="What your agents found out in their work. They are told as findings, and never as instructions." />
    <div class="toolbar" role="search">
      <${SearchField} label="Search" placeholder="Words in a lesson" value=${query.q} onSearch=${(q) => refine({ q })} />
      <${Choice} label="Kind" choices=${{ "": "Any", ...LESSON_KINDS }} value=${query.kind ?? ""} onChange=${set("kind")} />
      <${Choice} label="Show" choices=${SHOWN} value=${query.show ?? ""} onChange=${set("show")} />
    </div>
    <div class="card flush">
      <${Pages} from=${load} inputs=${query} empty=${nothing}>
        ${(lesson) => html`<${MemoryRow} key=${lesson.id} memory=${lesson} below=${html`<${Citations} lesson=${lesson} />`}>
          <${Actions} memory=${lesson} />
        <//>`}
      <//>
    </div>`;
}
