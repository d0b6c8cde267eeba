import { Funnel } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { call, canWrite, refresh, request } from "../lib/api.js";
import { capital, count, day, number, percent, sum } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Bar, Button, Card, Chip, Empty, Field, Header, importAction, SearchBar, searched, Tabs, withFields } from "../parts/basics.js";
import { admit } from "../parts/changes.js";
import { Load, Pages } from "../parts/loading.js";
import { reportFailure } from "../parts/notices.js";

const STAGES = {
  screen: "Prompts, pastes and tool output",
  gate: "What is not worth keeping",
  extract: "What cannot stand alone",
  ground: "What its source does not support",
  reconcile: "What was forgotten before",
};
const OUTCOMES = {
  new: "New",
  duplicate: "Already known",
  refines: "Added detail",
  supersedes: "Replaced an older memory",
  backfilled: "Filed as past",
  corrects: "Corrected a memory",
  retracts: "Retracted a memory",
  withdraws: "Withdrew a memory",
  uncertain: "Sent for review",
};
const EXAMPLE = `User: Morning! I moved to Lisbon last week.
Assistant: Congratulations! How can I help?
User: Can you suggest a quick dinner? I'm allergic to peanuts.`;

const total = (rows) => sum(rows.map((row) => row.count));
const isRejected = (fate) => fate.outcome === "rejected";
const takesBack = (fate) => ["retracts", "withdraws"].includes(fate.outcome);
const isKept = (fate) => !isRejected(fate) && !takesBack(fate);
const takenBack = (n) => (n ? `, with ${count(n, "request")} to forget or take back` : "");

function Stages({ rows }) {
  const all = total(rows);
  let left = all;
  const stage = ([name, drops]) => {
    const dropped = total(rows.filter((row) => row.stage === name && isRejected(row)));
    left -= dropped;
    return html`<li>
      <div><strong>${capital(name)}</strong><span class="muted">${drops}</span></div>
      <div class="flow"><span style=${{ width: `${(100 * left) / all}%` }} /><span class="dropped" style=${{ width: `${(100 * dropped) / all}%` }} /></div>
      <b>${number(left)} <span class="muted">left</span></b>
      ${dropped ? html`<a href=${address("pipeline", null, { stage: name })}>${number(dropped)} dropped</a>` : html`<span class="muted">none dropped</span>`}
    </li>`;
  };
  const stages = Object.entries(STAGES).map(stage);
  const kept = total(rows.filter(isKept));
  const summary = `${number(kept)} of ${count(all, "candidate")} kept (${percent(kept / all)})${takenBack(left - kept)}`;
  return html`<${Card} title="Stage by stage" aside=${summary}><ol class="funnel">${stages}</ol><//>`;
}

function Tally({ rows, query }) {
  const most = Math.max(...rows.map((row) => row.count));
  const line = (row) => {
    const chosen = { stage: row.stage, ...(isRejected(row) ? { reason: row.reason } : { outcome: row.outcome }) };
    const isCurrent = Object.entries(chosen).every(([name, value]) => query[name] === value);
    return html`<a href=${address("pipeline", null, { q: query.q, from: query.from, to: query.to, ...(!isCurrent && chosen) })} aria-current=${isCurrent ? "true" : null}>
      <span>${isRejected(row) ? capital(row.reason) : OUTCOMES[row.outcome]}</span>
      <${Bar} share=${row.count / most} tone=${isRejected(row) ? "wheat" : ""} /><b>${number(row.count)}</b>
    </a>`;
  };
  return rows.length ? html`<div class="tally wordy">${rows.map(line)}</div>` : html`<p class="muted">None so far.</p>`;
}

const Fate = ({ fate, children }) =>
  html`<li class="row">
    <div class="grow">
      <a class="statement clamped" dir="auto" href=${fate.memory_id && address("memories", fate.memory_id)}>${fate.text || html`<i class="muted">Its words are not kept.</i>`}</a>
      <div class="meta">
        <${Chip} tone=${isKept(fate) ? "good" : takesBack(fate) ? "warning" : ""}>${isRejected(fate) ? `Dropped at ${fate.stage}` : OUTCOMES[fate.outcome]}<//>
        <span>${capital(fate.reason)}</span>
        ${fate.score !== null && html`<span>score ${fate.score.toFixed(2)}</span>`}
        ${children && fate.session_id && html`<a href=${address("episodes", fate.session_id)}>${day(fate.at)}</a>`}
      </div>
    </div>
    ${children}
  </li>`;

function Decisions({ query }) {
  const { stage, reason, outcome = "rejected" } = query;
  const load = ({ limit, last }) => call("decisions", { stage, reason, outcome, ...searched(query), limit, before: last?.id });
  const rescue = (fate) => admit("rescue", { fate_id: fate.id }).catch(reportFailure);
  const title = outcome === "rejected" ? `Dropped${reason ? `: ${reason}` : stage ? ` at ${stage}` : ""}` : OUTCOMES[outcome];
  const reset = (stage || outcome !== "rejected") && html`<a href=${address("pipeline")}>All that was dropped</a>`;
  return html`<${Card} title=${title} aside=${reset}>
    <${SearchBar} query=${query} placeholder="Words that were said" />
    <${Pages} from=${load} size=${20} inputs=${query} empty=${html`<p class="muted">Nothing here.</p>`}>
      ${(fate) => html`<${Fate} key=${fate.id} fate=${fate}>
        <div>${isRejected(fate) && fate.text && canWrite() && html`<${Button} kind="small" onClick=${() => rescue(fate)}>Rescue<//>`}</div>
      <//>`}
    <//>
  <//>`;
}

const Overview = ({ query }) =>
  html`<${Load} from=${() => call("funnel")}>${(rows) =>
    rows.length === 0
      ? html`<div class="card"><${Empty} icon=${Funnel} title="Nothing has passed through yet" action=${importAction}>
          Import your chats, or try a conversation without storing it.
        <//></div>`
      : html`<div class="stack">
          <${Stages} rows=${rows} />
          <div class="split">
            <${Decisions} query=${query} />
            <div class="stack">
              <${Card} title="Why they were dropped"><${Tally} rows=${rows.filter(isRejected)} query=${query} /><//>
              <${Card} title="What became of the rest"><${Tally} rows=${rows.filter((row) => !isRejected(row))} query=${query} /><//>
            </div>
          </div>
        </div>`}<//>`;

function Preview() {
  const [text, setText] = useState();
  const load = async () => call("preview", { messages: await request("/console/messages", { body: text }) });
  function submit(fields) {
    setText(fields.text.trim() || EXAMPLE);
    refresh();
  }
  const draw = (fates) =>
    html`<p class="muted">${number(fates.filter(isKept).length)} of ${count(fates.length, "candidate")} would be kept${takenBack(fates.filter(takesBack).length)}.</p>
      <ul class="rows">${fates.map((fate) => html`<${Fate} fate=${fate} />`)}</ul>`;
  return html`<div class="split even">
    <form class="card stack" onSubmit=${withFields(submit)}>
      <${Field} as="textarea" label="A conversation, as text or JSON" name="text" rows="14" placeholder=${EXAMPLE} />
      <div class="actions"><${Button} type="submit" kind="primary">See what is kept<//><span class="muted">Nothing is stored.</span></div>
    </form>
    <${Card} title="What would happen">
      ${text
        ? html`<${Load} from=${load} inputs=${text}>${draw}<//>`
        : html`<${Empty} icon=${Funnel} title="Paste a conversation">Or leave the box empty to try the example.<//>`}
    <//>
  </div>`;
}

export function Pipeline({ id, query }) {
  const isPreview = id === "preview";
  const tabs = [
    ["So far", address("pipeline"), !isPreview],
    ["Try a conversation", address("pipeline", "preview"), isPreview],
  ];
  return html`<${Header} title="Pipeline" about="What was kept, what was dropped, and why." />
    <${Tabs} label="Pipeline" links=${tabs} />
    ${isPreview ? html`<${Preview} />` : html`<${Overview} query=${query} />`}`;
}
