import { Activity, TriangleAlert } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { call, canWrite } from "../lib/api.js";
import { capital, count, day, daysSince, endOf, moment, number, sum } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { address, refine } from "../lib/router.js";
import { Button, Card, Chip, Choice, Empty, Header, Icon, importAction, withCode } from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { Load, Loaded, useLoad } from "../parts/loading.js";
import { act } from "../parts/notices.js";

const DRIFTS = {
  data: "Whether new memories are about other things",
  concept: "Whether a name has come to mean something else",
  schema: "Whether the mix of memory types has changed",
  vocabulary: "Whether the common words have changed",
};
const JOB_TONES = { done: "good", failed: "bad" };
const MOST_FAILURES = 20;
const RECENT_JOBS = 5;

const isOpen = ({ status }) => !JOB_TONES[status];
const windows = (inUse) => Object.fromEntries([7, 30, 90, inUse].map((days) => [days, count(days, "day")]));

function Totals({ stats: { memories, messages, sessions, jobs } }) {
  const active = memories.active ?? 0;
  const tile = (name, value, href) => html`<a class="card tile" href=${href}><span class="muted">${name}</span><b>${number(value)}</b></a>`;
  return html`<div class="tiles">
    ${tile("Memories", active, address("memories"))}
    ${tile("Past memories", sum(Object.values(memories)) - active, address("memories", null, { show: "all" }))}
    ${tile("Conversations", sessions, address("episodes"))}
    ${tile("Messages", messages, address("episodes"))}
    ${tile("Jobs waiting", (jobs.queued ?? 0) + (jobs.running ?? 0))}
    ${tile("Jobs failed", jobs.failed ?? 0)}
  </div>`;
}

function Growth({ days }) {
  if (days.length === 0) {
    return html`<${Empty} icon=${Activity} title="Nothing to chart yet" action=${importAction}>Growth shows once there are memories.<//>`;
  }
  let total = 0;
  const totals = days.map((each) => (total += each.memories));
  const label = `${count(total, "memory", "memories")} from ${day(days[0].day)} to ${day(days.at(-1).day)}`;
  const lines = [{ label: "Memories", values: totals, filled: true, dots: days.length < 30 ? 6 : 0 }];
  return html`<${Chart} label=${label} times=${days.map((each) => each.day)} lines=${lines} height=${200} />`;
}

function Drift({ series: { kind, measure, threshold, points } }) {
  const last = points.at(-1);
  const verdict = last && html`<${Chip} tone=${last.drifted ? "warning" : "good"}>${last.drifted ? "Drifting" : "Steady"}<//>`;
  const lines = [
    { label: "Score", values: points.map((point) => point.score), dots: 6 },
    { label: "Drift", values: points.map((point) => (point.drifted ? point.score : null)), tone: "warning", dots: 11, unlisted: true },
  ];
  const drifted = points.filter((point) => point.drifted).length;
  return html`<${Card} title="${capital(kind)} drift" aside=${verdict}>
    <p class="muted">${DRIFTS[kind]}</p>
    ${last
      ? html`<${Chart} label="${capital(kind)} drift in ${drifted} of ${count(points.length, "window")}" times=${points.map((point) => point.at)}
          lines=${lines} level=${threshold} />
          <p class="meta">${measure}. Drift is a score over the dashed line, ${threshold}, that chance does not explain.</p>`
      : html`<${Empty} title="Not measured yet">Measure drift, or choose a longer window. Each needs enough memories.<//>`}
  <//>`;
}

const Findings = ({ report }) =>
  report.findings.length > 0 &&
  html`<${Card} title="Findings">
    <ul class="rows">
      ${report.findings.map(
        ({ summary, advice, measurement }) => html`<li class="row finding">
          <${Icon} of=${TriangleAlert} />
          <div class="grow">
            <span class="statement">${summary}</span><p>${withCode(advice)}</p>
            <div class="meta"><span>${capital(measurement.kind)} drift</span><span>in the ${report.window_days} days to ${day(measurement.at.slice(0, 10))}</span></div>
          </div>
        </li>`,
      )}
    </ul>
  <//>`;

async function loadJobs() {
  const [counts, failed, recent] = await Promise.all([
    call("count_jobs"),
    call("jobs", { status: "failed", limit: MOST_FAILURES }),
    call("jobs", { limit: RECENT_JOBS }),
  ]);
  const jobs = [...failed, ...recent.filter(({ id }) => !failed.some((each) => each.id === id))];
  const conversations = await call("conversations", { ids: jobs.map((job) => job.session_id) });
  return { counts, jobs, titles: new Map(conversations.map(({ id, title }) => [id, title])) };
}

const Job = ({ job, title }) =>
  html`<li class="row">
    <div class="grow">
      <a class="statement" href=${title && address("episodes", job.session_id)}>${title ?? "A conversation that is no longer kept"}</a>
      <div class="meta">
        <${Chip} tone=${JOB_TONES[job.status]}>${capital(job.status)}<//>
        <span>${count(job.stored, "message")}</span><span>${moment(job.created_at)}</span>
        ${job.attempts > 0 && html`<span>${count(job.attempts, "failed attempt")}</span>`}
      </div>
      ${job.error && html`<p class="failure">${plainly(job.error)}</p>`}
    </div>
    ${job.status === "failed" && canWrite() && html`<${Button} kind="small" onClick=${() => act("retry", { id: job.id }, "Queued again.")}>Retry<//>`}
  </li>`;

function Jobs({ counts: { failed }, jobs, titles }) {
  const retryAll = () => act("retry_failed", {}, (queued) => `Queued ${count(queued, "job")} again.`);
  const aside = failed ? html`${number(failed)} failed${canWrite() && html`<${Button} kind="small" onClick=${retryAll}>Retry all<//>`}` : "The latest";
  return html`<${Card} title="Jobs" aside=${aside}>
    ${jobs.length
      ? html`<ul class="rows jobs" aria-label="Jobs" tabindex="0">
          ${jobs.map((job) => html`<${Job} key=${job.id} job=${job} title=${titles.get(job.session_id)} />`)}
        </ul>`
      : html`<p class="muted">None yet. Each conversation that is stored makes one.</p>`}
  <//>`;
}

/** The report also holds what earlier checks found, so only a point for `now` shows that this one measured. */
function measured({ series, findings }, now) {
  const kinds = series.filter(({ points }) => points.some(({ at }) => at.slice(0, 10) === now.slice(0, 10))).length;
  const found = count(findings.length, "finding");
  if (kinds > 0) return `Measured ${kinds} of the ${series.length} kinds of drift: ${found}.`;
  const earlier = series.some(({ points }) => points.length > 0) ? `Earlier windows have ${found}.` : "Try a longer window.";
  return `Nothing could be measured in the latest window: it, or the one before, has too few memories. ${earlier}`;
}

export function Health({ query }) {
  const window_days = query.window;
  const growth = useLoad(() => call("growth"));
  const latest = growth.data?.at(-1)?.day;
  // Imported chats can end long ago, and the windows since then would all be empty.
  function measure() {
    const now = daysSince(latest) > 2 ? endOf(latest) : new Date().toISOString();
    return act("drift", { window_days, now }, (report) => measured(report, now));
  }
  return html`<${Header} title="Health" about="How the memory grows, and whether it is changing under you.">
      <a class="button" href=${address("import")}>Import chats</a>
    <//>
    <${Load} from=${() => call("stats")}>${(stats) => html`<${Totals} stats=${stats} />`}<//>
    <div class="split even sides">
      <${Card} title="Growth" aside="By when each memory was first said"><${Loaded} from=${growth}>${(days) => html`<${Growth} days=${days} />`}<//><//>
      <${Load} from=${loadJobs} isUnfinished=${({ counts, jobs }) => counts.waiting > 0 || jobs.some(isOpen)}>${(data) => html`<${Jobs} ...${data} />`}<//>
    </div>
    <${Load} from=${() => call("drift_report", { window_days })} inputs=${window_days}>${(report) =>
      html`<div class="stack">
        <div class="toolbar section">
          <div class="grow"><h2>Drift</h2><p class="muted">Each window of memories against the one before.</p></div>
          <${Choice} label="Window" choices=${windows(report.window_days)} value=${report.window_days}
            onChange=${(event) => refine({ window: event.target.value })} />
          ${canWrite() && latest && html`<${Button} onClick=${measure}>Measure drift<//>`}
        </div>
        <${Findings} report=${report} />
        <div class="split even sides">${report.series.map((series) => html`<${Drift} series=${series} />`)}</div>
      </div>`}<//>`;
}
