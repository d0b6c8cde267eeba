import { FlaskConical, Search } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, refresh } from "../lib/api.js";
import { capital, count, day, endOf, percent, sum } from "../lib/format.js";
import { address, go } from "../lib/router.js";
import { Bar, Button, Card, Chip, Choice, Code, Empty, Facts, Field, Header, Meter, withFields } from "../parts/basics.js";
import { Loaded, useLoad } from "../parts/loading.js";
import { notify, reportFailure } from "../parts/notices.js";
import { Rivals } from "../parts/rivals.js";

const KINDS = { "": "Everything", memory: "Memories", message: "Messages", episode: "Episodes", artifact: "Artifacts", document: "Documents" };
const RETRIEVERS = {
  semantic: "Close in meaning",
  keyword: "The same words",
  graph: "The same entities",
  temporal: "The right time",
  type: "The right type",
};
const DEFAULT_BUDGET = 1000;
const LEAST_SHOWN = 0.1;

function addressOf({ kind, id, session_id }) {
  if (kind === "memory") return address("memories", id);
  if (kind === "artifact") return address("artifacts", id);
  return kind !== "document" && session_id ? address("episodes", session_id) : null;
}

/** What each retriever and adjustment added to a hit's rank, the largest first. */
const Reasons = ({ scores }) =>
  html`<div class="reasons">
    ${Object.entries(scores)
      .filter(([, score]) => Math.abs(score) >= LEAST_SHOWN)
      .sort((one, other) => other[1] - one[1])
      .map(([name, score]) => html`<span class=${score < 0 ? "against" : ""}>${name} <b>${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(1)}</b></span>`)}
  </div>`;

const Hits = ({ hits }) =>
  html`<ol class="rows">
    ${hits.map(
      (hit, place) => html`<li class="row">
        <span class="rank">${place + 1}</span>
        <div class="grow">
          <${Rivals} of=${hit}><a class="statement clamped" dir="auto" href=${addressOf(hit)}>${hit.text}</a><//>
          <div class="meta">
            <${Chip} tone=${hit.kind === "memory" ? "good" : ""}>${capital(hit.kind)}<//>
            ${hit.standing !== "current" && html`<${Chip} tone="warning">${capital(hit.progress && hit.progress !== "open" ? hit.progress : hit.standing)}<//>`}
            <span>${day(hit.at)}</span>${hit.speaker && html`<span>${hit.speaker}</span>`}
            <${Meter} label="Relevance" share=${hit.score} />
          </div>
          <${Reasons} scores=${hit.scores} />
        </div>
      </li>`,
    )}
  </ol>`;

const Ranking = ({ hits, withheld }) =>
  hits.length > 0
    ? html`<${Hits} hits=${hits} />`
    : html`<${Empty} icon=${Search} title="Nothing stored bears on this">
          An agent would be given no hits, which is better than wrong ones.
        <//>
        ${withheld.length > 0 && html`<details><summary>The nearest, which were held back</summary><${Hits} hits=${withheld} /></details>`}`;

function Timings({ milliseconds }) {
  const longest = Math.max(...Object.values(milliseconds));
  return html`<div class="tally">
    ${Object.entries(milliseconds).map(
      ([step, time]) => html`<div><span>${capital(step)}</span><${Bar} share=${time / longest} /><b>${time.toFixed(1)}</b></div>`,
    )}
  </div>`;
}

function Candidates({ retrievers, hits }) {
  function nominee({ id, text, score }) {
    // A message that is nominated may be returned as the memory that was drawn from it.
    const isDrawn = (hit) => hit.kind === "memory" && (hit.message_ids.includes(id) || (hit.quote ?? hit.text).startsWith(text));
    const place = hits.findIndex((hit) => hit.id === id || isDrawn(hit)) + 1;
    return html`<li class=${place ? "chosen" : ""}>
      <span class="rank">${place || "·"}</span>
      <span class="clamped" dir="auto" title=${text}>${text}</span><b>${score.toFixed(2)}</b>
    </li>`;
  }
  const busy = Object.keys(retrievers).filter((name) => retrievers[name].length > 0);
  const idle = Object.keys(retrievers).filter((name) => !busy.includes(name));
  return html`<div class="columns">
      ${busy.map(
        (name) => html`<div>
          <h3>${capital(name)} <span class="muted">${RETRIEVERS[name]}</span></h3>
          <ol class="nominees">${retrievers[name].map(nominee)}</ol>
        </div>`,
      )}
    </div>
    ${idle.length > 0 && html`<p class="muted">No candidates from: ${idle.join(", ")}.</p>`}`;
}

function Results({ trace, context }) {
  const plan = Object.entries(trace.plan).map(([name, value]) => [capital(name), value]);
  const copy = () => navigator.clipboard.writeText(context.text).then(() => notify("Copied."), reportFailure);
  const size = html`${count(context.tokens, "token")}${navigator.clipboard && html`<${Button} kind="small" onClick=${copy}>Copy<//>`}`;
  return html`<div class="stack">
    <div class="split">
      <${Card} title="Ranking" aside="With what each retriever added"><${Ranking} ...${trace} /><//>
      <div class="stack">
        <${Card} title="How it read the question"><${Facts} of=${[...plan, ["Answerable", percent(trace.answerable)]]} /><//>
        <${Card} title="Timings" aside="${sum(Object.values(trace.milliseconds)).toFixed(1)} ms"><${Timings} ...${trace} /><//>
      </div>
    </div>
    <${Card} title="Each retriever's candidates" aside="Numbered by their place in the ranking"><${Candidates} ...${trace} /><//>
    <${Card} title="The context block" aside=${size}><${Code} label="Context block">${context.text || "(empty)"}<//><//>
  </div>`;
}

function Question({ q, on, kind, budget }) {
  const asked = { query: q, as_of: endOf(on), kinds: kind && [kind] };
  // One after the other, so that the timings are those of a recall that runs alone.
  const load = async () => ({
    trace: await call("explain", asked),
    context: await call("context", { ...asked, budget: budget ?? DEFAULT_BUDGET }),
  });
  return html`<${Loaded} from=${useLoad(load, [asked, budget])}>${(found) => html`<${Results} ...${found} />`}<//>`;
}

/** The same question is asked anew, and makes no new entry in the history. */
function recall(fields) {
  if (address("recall", null, fields) === location.hash) refresh();
  else go(address("recall", null, fields));
}

export const Recall = ({ query }) =>
  html`<${Header} title="Recall lab" about="Ask as an agent would, and see why it gets what it gets." />
    <form class="toolbar" role="search" onSubmit=${withFields(recall)}>
      <${Field} label="Question" name="q" type="search" placeholder="Where do I live?" required value=${query.q ?? ""} />
      <${Choice} label="Among" name="kind" choices=${KINDS} value=${query.kind ?? ""} />
      <${Field} label="As of" name="on" type="date" max="8999-12-31" value=${query.on ?? ""} />
      <${Field} label="Token budget" name="budget" type="number" min="0" placeholder=${DEFAULT_BUDGET} value=${query.budget ?? ""} />
      <${Button} type="submit" kind="primary">Recall<//>
    </form>
    ${query.q
      ? html`<${Question} ...${query} />`
      : html`<div class="card"><${Empty} icon=${FlaskConical} title="Type a question">
          You will see each retriever's candidates, how they were ranked, and the exact text that goes into a prompt.
        <//></div>`}`;
