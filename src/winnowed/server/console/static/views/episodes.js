import { History, Search, Trash2 } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { capital, count, day, moment } from "../lib/format.js";
import { address, returnTo } from "../lib/router.js";
import { Back, Button, Card, Chip, Empty, Header, importAction, SearchBar, searched } from "../parts/basics.js";
import { Turns } from "../parts/conversation.js";
import { Load, Loaded, More, Pages, useLoad } from "../parts/loading.js";
import { forget } from "../parts/forgetting.js";
import { memoryRow } from "../parts/memory.js";
import { act } from "../parts/notices.js";

const TURNS_AT_ONCE = 100;
const READING = {
  waiting: { name: "Being read", tone: "warning", note: "Some of it is still being read." },
  failed: { name: "Not read", tone: "bad", note: "Reading it failed, so its memories are missing." },
};

const isBeingRead = ({ reading }) => reading === "waiting";

const Sizes = ({ session: { messages, memories, episode, project, reading } }) =>
  html`${READING[reading] && html`<${Chip} tone=${READING[reading].tone}>${READING[reading].name}<//>`}
    <span>${count(messages, "message")}</span><span>${count(memories, "memory", "memories")}</span>
    ${episode?.artifact_ids.length > 0 && html`<span>${count(episode.artifact_ids.length, "artifact version")}</span>`}
    ${project && html`<span>${project}</span>`}`;

function Account({ session: { id, episode, unsummarised }, parts }) {
  const reflect = () => act("reflect", { session_id: id }, "Summarised.");
  const offer = (note, name) =>
    html`<div class="actions">${note}${canWrite() && html`<${Button} kind="small" onClick=${reflect}>${name}<//>`}</div>`;
  if (!episode) return offer(html`<span class="muted">Not summarised yet.</span>`, "Summarise");
  const continued = html`<${Chip} tone="warning">Continued<//><span class="muted">${count(unsummarised, "message")} came after this summary.</span>`;
  const points = (part) =>
    episode[part].length > 0 &&
    html`<div class="points ${part}"><strong>${capital(part)}</strong><ul>${episode[part].map((point) => html`<li>${point}</li>`)}</ul></div>`;
  return html`${unsummarised > 0 && offer(continued, "Summarise again")}<p class="summary" dir="auto">${episode.summary}</p>${parts.map(points)}`;
}

export const reflectAll = (args = {}) => act("reflect_idle", args, (made) => `Summarised ${count(made.length, "conversation")}.`);

export function Episodes({ query }) {
  const nothing = Object.keys(query).length
    ? html`<${Empty} icon=${Search} title="No conversation matches">Try fewer words, or other dates.<//>`
    : html`<${Empty} icon=${History} title="No conversations yet" action=${importAction}>
        Each one becomes an episode: what was discussed, decided and left open.
      <//>`;
  const load = ({ limit, offset }) => call("conversations", { ...searched(query), limit, offset });
  return html`<${Header} title="Episodes" about="Each conversation: what was discussed, decided and left open.">
      ${canWrite() && html`<${Button} onClick=${() => reflectAll()}>Summarise all that have ended<//>`}
    <//>
    <${SearchBar} query=${query} placeholder="Words in a conversation or its title" />
    <${Pages} from=${load} inputs=${query} size=${25} list="timeline dated" empty=${html`<div class="card">${nothing}</div>`}>
      ${(session) => html`<li key=${session.id} class=${session.episode ? "now" : ""}>
        <time>${day(session.ended_at)}</time>
        <div class="card">
          <h2><a class="statement" dir="auto" href=${address("episodes", session.id)}>${session.title}</a></h2>
          <div class="meta"><${Sizes} session=${session} /></div>
          ${session.match && html`<blockquote dir="auto">${session.match}</blockquote>`}
          <${Account} session=${session} parts=${["decided", "open"]} />
        </div>
      </li>`}
    <//>`;
}

/** Forgotten messages leave gaps, so pages go by position and not by how many came back. */
function Transcript({ session, start = 0 }) {
  const next = start + TURNS_AT_ONCE;
  const load = () => call("transcript", { session_id: session.id, start, limit: TURNS_AT_ONCE });
  return html`<${Load} from=${load}>${(messages) =>
    html`<${Turns} messages=${messages} />
      ${next < session.length && html`<${More} name="turns ${next}"><${Transcript} session=${session} start=${next} /><//>`}`}<//>`;
}

function Memories({ session: { id, reading } }) {
  const load = ({ limit, last }) => call("memories", { session_id: id, status: null, after: last?.id, limit });
  const retry = () => act("retry_failed", { session_id: id }, "Queued again.");
  return html`<${Card} title="Memories from it" aside=${reading === "failed" && canWrite() && html`<${Button} kind="small" onClick=${retry}>Retry<//>`}>
    ${READING[reading] && html`<p class=${reading === "failed" ? "failure" : "muted"}>${READING[reading].note}</p>`}
    <${Pages} from=${load} empty=${!READING[reading] && html`<p class="muted">Nothing new was kept.</p>`}>${memoryRow}<//>
  <//>`;
}

function Conversation({ session, artifacts }) {
  const erase = () =>
    forget({
      title: "Forget this conversation?",
      what: `${session.title}, with the memories that came from it`,
      target: { session_id: session.id },
      then: () => returnTo("episodes", { replace: true }),
    });
  const [first, last] = [session.started_at, session.ended_at].map(moment);
  return html`<div class="stack">
    <header class="header">
      <div>
        <h1 dir="auto">${session.title}</h1>
        <div class="meta"><span>${first === last ? first : `${first} to ${last}`}</span><${Sizes} session=${session} /><code>${session.id}</code></div>
      </div>
      ${canWrite() && html`<${Button} icon=${Trash2} onClick=${erase}>Forget<//>`}
    </header>
    <div class="split">
      <div class="stack">
        <${Card} title="Summary"><${Account} session=${session} parts=${["discussed", "decided", "open"]} /><//>
        <${Card} title="Conversation"><${Transcript} session=${session} /><//>
      </div>
      <div class="stack">
        <${Memories} session=${session} />
        ${artifacts.length > 0 &&
        html`<${Card} title="Artifacts">${artifacts.map((each) => html`<a href=${address("artifacts", each.id)}>${each.title}</a>`)}<//>`}
      </div>
    </div>
  </div>`;
}

export function Episode({ id }) {
  async function load() {
    const [[session], artifacts] = await Promise.all([call("conversations", { ids: [id] }), call("artifacts", { session_id: id })]);
    if (!session) throw new Error("There is no such conversation here. It may have been forgotten.");
    return { session, artifacts };
  }
  const found = useLoad(load, [], ({ session }) => isBeingRead(session));
  return html`<${Back} to="episodes">Episodes<//>
    <${Loaded} from=${found}>${(data) => html`<${Conversation} ...${data} />`}<//>`;
}
