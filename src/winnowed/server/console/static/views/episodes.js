import { ArrowLeft, History, Trash2 } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { capital, count, day, moment } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Button, Card, Empty, Header, Icon, importAction } from "../parts/basics.js";
import { Turns } from "../parts/conversation.js";
import { Load, Loaded, Pages, useLoad } from "../parts/loading.js";
import { forget } from "../parts/forgetting.js";
import { memoryRow } from "../parts/memory.js";
import { act } from "../parts/notices.js";

const TURNS_AT_ONCE = 100;

const withEpisode = async (session) => ({ ...session, episode: (await call("episodes", { session_id: session.id, limit: 1 }))[0] });
const sessions = async (args) => Promise.all((await call("sessions", args)).map(withEpisode));
const titleOf = ({ id, episode }) => episode?.title || id;

const Sizes = ({ session: { message_count, episode, project } }) =>
  html`<span>${count(message_count, "message")}</span>
    ${episode && html`<span>${count(episode.memory_ids.length, "memory", "memories")}</span>`}
    ${episode?.artifact_ids.length > 0 && html`<span>${count(episode.artifact_ids.length, "artifact version")}</span>`}
    ${project && html`<span>${project}</span>`}`;

function Account({ session: { id, episode }, parts }) {
  if (!episode) {
    const reflect = () => act("reflect", { session_id: id }, "Summarised.");
    return html`<div class="actions"><span class="muted">Not summarised yet.</span>
      ${canWrite() && html`<${Button} kind="small" onClick=${reflect}>Summarise<//>`}</div>`;
  }
  const points = (part) =>
    episode[part].length > 0 &&
    html`<div class="points ${part}"><strong>${capital(part)}</strong><ul>${episode[part].map((point) => html`<li>${point}</li>`)}</ul></div>`;
  return html`<p class="summary" dir="auto">${episode.summary}</p>${parts.map(points)}`;
}

export const reflectAll = (args = {}) => act("reflect_idle", args, (made) => `Summarised ${count(made.length, "conversation")}.`);

export function Episodes() {
  const nothing = html`<div class="card"><${Empty} icon=${History} title="No conversations yet" action=${importAction}>
    Each one becomes an episode: what was discussed, decided and left open.
  <//></div>`;
  return html`<${Header} title="Episodes" about="Each conversation: what was discussed, decided and left open.">
      ${canWrite() && html`<${Button} onClick=${reflectAll}>Summarise all that have ended<//>`}
    <//>
    <${Pages} from=${({ limit, offset }) => sessions({ limit, offset })} size=${8} list="timeline dated" empty=${nothing}>
      ${(session) => html`<li key=${session.id} class=${session.episode ? "now" : ""}>
        <time>${day((session.episode ?? session).ended_at)}</time>
        <div class="card">
          <h2><a class="statement" href=${address("episodes", session.id)}>${titleOf(session)}</a></h2>
          <div class="meta"><${Sizes} session=${session} /></div>
          <${Account} session=${session} parts=${["decided", "open"]} />
        </div>
      </li>`}
    <//>`;
}

/** Forgotten messages leave gaps, so pages go by position and not by how many came back. */
function Transcript({ session, start = 0 }) {
  const [isExtended, extend] = useState(false);
  const next = start + TURNS_AT_ONCE;
  const load = () => call("transcript", { session_id: session.id, start, limit: TURNS_AT_ONCE });
  const rest = isExtended
    ? html`<${Transcript} session=${session} start=${next} />`
    : html`<div class="more"><${Button} onClick=${() => extend(true)}>Show more<//></div>`;
  return html`<${Load} from=${load}>${(messages) =>
    html`<${Turns} messages=${messages} />
      ${next < session.message_count && rest}`}<//>`;
}

function Conversation({ session, artifacts }) {
  const erase = () =>
    forget({
      title: "Forget this conversation?",
      what: html`<blockquote>${titleOf(session)}, with the memories that came from it</blockquote>`,
      target: { session_id: session.id },
      leaveFor: address("episodes"),
    });
  const memories = ({ limit, last }) => call("memories", { session_id: session.id, status: null, after: last?.id, limit });
  return html`<div class="stack">
    <header class="header">
      <div>
        <h1 dir="auto">${titleOf(session)}</h1>
        <div class="meta"><span>${moment((session.episode ?? session).started_at)}</span><${Sizes} session=${session} /></div>
      </div>
      ${canWrite() && html`<${Button} icon=${Trash2} onClick=${erase}>Forget<//>`}
    </header>
    <div class="split">
      <div class="stack">
        <${Card} title="Summary"><${Account} session=${session} parts=${["discussed", "decided", "open"]} /><//>
        <${Card} title="Conversation"><${Transcript} session=${session} /><//>
      </div>
      <div class="stack">
        <${Card} title="Memories from it"><${Pages} from=${memories} empty=${html`<p class="muted">Nothing new was kept.</p>`}>${memoryRow}<//><//>
        ${artifacts.length > 0 &&
        html`<${Card} title="Artifacts">${artifacts.map((each) => html`<a href=${address("artifacts", each.id)}>${each.title}</a>`)}<//>`}
      </div>
    </div>
  </div>`;
}

export function Episode({ id }) {
  const found = useLoad(async () => {
    const [[session], artifacts] = await Promise.all([sessions({ id }), call("artifacts", { session_id: id })]);
    if (!session) throw new Error("There is no such conversation here. It may have been forgotten.");
    return { session, artifacts };
  });
  return html`<a class="back" href=${address("episodes")}><${Icon} of=${ArrowLeft} />Episodes</a>
    <${Loaded} from=${found}>${(data) => html`<${Conversation} ...${data} />`}<//>`;
}
