import { Undo2 } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { capital, count, moment, number, period } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Back, Button, Card, Chip, Facts } from "../parts/basics.js";
import { Turns } from "../parts/conversation.js";
import { Citations, isCitation, isLesson, wording } from "../parts/lessons.js";
import { Loaded, useLoad } from "../parts/loading.js";
import { Actions, Flag, Labels, Meters, shelf, standing, validity } from "../parts/memory.js";
import { act } from "../parts/notices.js";
import { Decision, Rivals } from "../parts/rivals.js";

const AUTHORITIES = { stated: "Stated directly", reported: "Reported by someone else", inferred: "Inferred by a model" };
const CHANGES = {
  supersede: "replacement",
  correct: "correction",
  end: "ending",
  retract: "retraction",
  withdraw: "withdrawal",
  update: "edit",
  review: "review's verdict",
  consolidate: "consolidation",
  reread: "rereading",
};
const MOST_LINKS = 8;

async function loadLinks(id) {
  const [links, entities] = await Promise.all([call("links", { id }), call("memory_entities", { id })]);
  const fetched = (ids) => Promise.all(ids.slice(0, MOST_LINKS).map((each) => call("get", { id: each })));
  const [episodes, artifacts] = await Promise.all([links.episode_ids, links.artifact_ids].map(fetched));
  return [
    ...entities.map((entity) => [entity.kind, entity.name, address("entities", entity.id), entity]),
    ...episodes.map((episode) => ["episode", episode.title || "Its conversation", address("episodes", episode.session_id)]),
    ...artifacts.map((each) => ["artifact", `${each.title}, version ${each.version}`, address("artifacts", each.id)]),
  ];
}

/** The excerpts of one conversation, as one. */
function Source({ excerpts }) {
  const sources = excerpts.map((each) => each.source);
  const byKey = new Map(excerpts.flatMap((each) => each.messages).map((message) => [message.key, message]));
  const messages = [...byKey.values()].sort((one, other) => one.position - other.position);
  return html`<div class="source">
    <div class="meta">
      <span>${moment(byKey.get(sources[0].message_key).at)}</span>
      <a href=${address("episodes", sources[0].session_id)}>Open the conversation</a>
    </div>
    <${Turns} messages=${messages} sources=${sources} />
  </div>`;
}

function Sources({ evidence }) {
  const sessions = [...Map.groupBy(evidence, (each) => each.source.session_id).values()];
  return sessions.length === 0
    ? html`<p class="muted">It was stored directly, or its conversation is no longer kept.</p>`
    : sessions.map((excerpts) => html`<${Source} excerpts=${excerpts} />`);
}

const Versions = ({ versions, id }) =>
  html`<ol class="timeline">
    ${versions.toReversed().map(
      (version) => html`<li class=${version.status === "active" ? "now" : ""}>
        ${version.id === id
          ? html`<span class="statement" aria-current="true">${wording(version)}</span>`
          : html`<a class="statement" href=${address(shelf(), version.id)}>${wording(version)}</a>`}
        <div class="meta">
          <${Chip} tone=${version.status === "active" ? "good" : "warning"}>${capital(standing(version))}<//>
          <span>${validity(version)}</span>${versions.length > 1 && version.id === id && html`<span>this version</span>`}
        </div>
      </li>`,
    )}
  </ol>`;

function Undoing({ change }) {
  const what = `the ${CHANGES[change.kind]} of ${moment(change.at)}`;
  const reach = change.memory_ids.length > 2 ? `, in ${number(change.memory_ids.length)} memories` : "";
  return html`<${Button} icon=${Undo2} kind="small" onClick=${() => act("undo", { id: change.id }, `Undid ${what}.`)}>
    Undo ${what}${reach}
  <//>`;
}

const details = (memory, fate) => [
  ["Category", capital(memory.category)],
  ["Authority", AUTHORITIES[memory.authority]],
  ["Kept because", fate && capital(fate.reason)],
  ["Happened", memory.occurred && period(memory.occurred)],
  ["Said again", memory.repetitions && count(memory.repetitions, "time")],
  ["Source", memory.source],
  ["Agent", memory.agent_id],
  ["Project", memory.project],
  ...Object.entries(memory.metadata)
    .filter(([name]) => !(isLesson(memory) && isCitation(name)))
    .map(([name, value]) => [name, html`<code>${JSON.stringify(value)}</code>`]),
  ["Id", html`<code>${memory.id}</code>`],
];

// The graph holds what was true at some time, so the entities of any other memory lead to a search.
const everyMention = ({ name }) => address("memories", null, { q: name, show: "all" });

const Links = ({ links, isInGraph }) =>
  links.length === 0
    ? html`<p class="muted">It names no entity, and is part of no episode yet.</p>`
    : html`<${Facts} of=${links.map(([kind, name, href, entity]) => [capital(kind), html`<a href=${entity && !isInGraph ? everyMention(entity) : href}>${name}</a>`])} />`;

export function Memory({ id }) {
  const page = useLoad(() =>
    Promise.all([
      call("history", { id }),
      call("evidence", { id, around: 1 }),
      call("decisions", { memory_id: id }),
      call("changes", { memory_id: id }),
      loadLinks(id),
    ]),
  );
  function draw([versions, evidence, fates, changes, links]) {
    const memory = versions.find((version) => version.id === id);
    const change = canWrite() && changes.find((each) => !each.undone_at);
    const undoing = change && html`<${Undoing} change=${change} />`;
    return html`<div class="stack">
      <header class="header">
        <div>
          <${Rivals} of=${memory}><h1 dir="auto">${wording(memory)}</h1><//>
          <${Labels} memory=${memory} /><${Flag} memory=${memory} /><${Decision} of=${memory} />
        </div>
        <${Actions} memory=${memory} named />
      </header>
      ${isLesson(memory) && html`<${Citations} lesson=${memory} />`}
      <div class="split">
        <div class="stack">
          <${Card} title="Where it came from"><${Sources} evidence=${evidence} /><//>
          <${Card} title="Versions" aside=${undoing}><${Versions} versions=${versions} id=${id} /><//>
        </div>
        <div class="stack">
          <${Card} title="Details"><${Meters} memory=${memory} /><${Facts} of=${details(memory, fates.at(-1))} /><//>
          <${Card} title="Links"><${Links} links=${links} isInGraph=${["active", "expired", "archived"].includes(memory.status) || ["changed", "ended"].includes(memory.ending)} /><//>
        </div>
      </div>
    </div>`;
  }
  return html`<${Back} to=${shelf()}>${capital(shelf())}<//>
    <${Loaded} from=${page}>${draw}<//>`;
}
