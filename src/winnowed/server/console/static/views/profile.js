import { Ban, History, Pencil, Plus, Trash2, UserRound } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { boundary, capital, count, day } from "../lib/format.js";
import { address, refine } from "../lib/router.js";
import { Agenda } from "../parts/agenda.js";
import { Button, Card, Chip, Empty, Header, importAction } from "../parts/basics.js";
import { change, retract } from "../parts/changes.js";
import { Loaded, useLoad } from "../parts/loading.js";
import { add, edit, erase } from "../parts/memory.js";
import { reportFailure } from "../parts/notices.js";
import { Decision, Rivals } from "../parts/rivals.js";

const SECTIONS = {
  identity: "Name and background",
  home: "Home",
  work: "Work and study",
  people: "People and pets",
  health: "Health",
  instructions: "Standing instructions",
  tastes: "Tastes",
  belongings: "Belongings and accounts",
  projects: "Projects",
  other: "Also",
};
const NAMES = { screen: "Films and TV", "reply-language": "Language" };
const FEW = { values: 5, items: 15 };
const MANY = { values: 200, items: 1000 };

const Corrections = ({ entry }) =>
  html`<div class="actions corrections">
    <${Button} kind="small" icon=${Pencil} onClick=${() => call("get", { id: entry.id }).then(edit, reportFailure)}>Edit<//>
    <${Button} kind="small" icon=${History} onClick=${() => change("end", entry, "Marked as no longer true")}>No longer true<//>
    <${Button} kind="small" icon=${Ban} onClick=${() => retract(entry)}>Never true<//>
    <${Button} kind="small" icon=${Trash2} onClick=${() => erase(entry)}>Forget<//>
  </div>`;

const Earlier = ({ values }) =>
  html`<ul class="earlier" aria-label="Earlier values">
    ${values.map(
      ({ id, text, since, until }) => html`<li>
        Earlier: <a dir="auto" href=${address("memories", id)}>${text}</a> ${until ? `Until ${boundary(until)}` : boundary(since)}
      </li>`,
    )}
  </ul>`;

function Line({ entry, isFirst }) {
  const [correcting, setCorrecting] = useState(false);
  const { id, attribute, text, at, session_id, source, hedged, earlier } = entry;
  return html`<li class="row line">
    <span class="attribute">${isFirst && attribute && (NAMES[attribute] ?? capital(attribute))}</span>
    <div class="grow">
      <${Rivals} of=${entry}>
        <a class="statement" dir="auto" href=${address("memories", id)}>${text}</a>
        <div class="meta">
          ${hedged && html`<${Chip} tone="warning">Unsure<//>`}<span>${day(at)}</span>
          ${session_id ? html`<a href=${address("episodes", session_id)}>From a conversation</a>` : html`<span>${source ?? "Stored directly"}</span>`}
        </div>
      <//>
      ${earlier.length > 0 && html`<${Earlier} values=${earlier} />`}
      <${Decision} of=${entry} />
    </div>
    ${canWrite() && html`<${Button} kind="small quiet" icon=${Pencil} aria-expanded=${correcting} onClick=${() => setCorrecting(!correcting)}>Fix<//>`}
    ${correcting && html`<${Corrections} entry=${entry} />`}
  </li>`;
}

function Sections({ profile, onMore }) {
  const filled = Object.entries(SECTIONS).filter(([name]) => profile[name].length > 0);
  if (filled.length === 0) {
    return html`<div class="card"><${Empty} icon=${UserRound} title="Nothing is known of you yet" action=${importAction}>
      Your name, home, work, people, health and tastes appear here as you mention them.
    <//></div>`;
  }
  const line = (entry, place, all) =>
    html`<${Line} key=${entry.id} entry=${entry} isFirst=${all[place - 1]?.attribute !== entry.attribute} />`;
  return html`<div class="stack">
    ${filled.map(([name, title]) => {
      const more = profile.omitted[name];
      const aside = more && html`<${Button} kind="small" onClick=${onMore} disabled=${!onMore}>${count(more, "older line")}<//>`;
      return html`<${Card} key=${name} title=${title} aside=${aside}><ul class="rows">${profile[name].map(line)}</ul><//>`;
    })}
  </div>`;
}

export function Profile({ query }) {
  const { values, items } = query.all ? MANY : FEW;
  const page = useLoad(() => Promise.all([call("profile", { limit: values }), call("agenda", { limit: items })]), [query.all]);
  const onMore = query.all ? undefined : () => refine({ all: "yes" });
  return html`<${Header} title="Profile" about="Who your agent takes you to be now, in your own words.">
      ${canWrite() && html`<${Button} icon=${Plus} kind="primary" onClick=${add}>Add a memory<//>`}
    <//>
    <${Loaded} from=${page}>${([profile, agenda]) =>
      html`<div class="split profile"><${Sections} profile=${profile} onMore=${onMore} /><${Agenda} agenda=${agenda} onMore=${onMore} /></div>`}<//>`;
}
