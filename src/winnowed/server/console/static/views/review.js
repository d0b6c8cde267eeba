import { Check, Undo2 } from "../vendor/lucide.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { once } from "../lib/acting.js";
import { call, canWrite } from "../lib/api.js";
import { capital, number, percent, quoted } from "../lib/format.js";
import { address } from "../lib/router.js";
import { Button, Card, Chip, Empty, Header } from "../parts/basics.js";
import { decide } from "../parts/changes.js";
import { Turns } from "../parts/conversation.js";
import { Load, Loaded, useLoad } from "../parts/loading.js";
import { Labels, Meters } from "../parts/memory.js";
import { act } from "../parts/notices.js";

const VERDICTS = [
  { key: "1", operation: "reject", name: "Keep the earlier" },
  { key: "2", operation: "keep_both", name: "Both are true" },
  { key: "3", operation: "accept", name: "Keep the later" },
];
const DECIDED = { accepted: "Kept the later", rejected: "Kept the earlier", kept_both: "Kept both" };
const UNDO = "Undo the last";
const RECENT = 5;
const WORD = /([\p{L}\p{N}]+)/u;

/** Marks the words that the other text lacks, unless that is most of them. */
function contrasted(text, other) {
  const shared = new Set(other.toLowerCase().split(WORD));
  const parts = text.split(WORD);
  const differs = (part, place) => place % 2 === 1 && !shared.has(part.toLowerCase());
  if (parts.filter(differs).length > parts.length / 4) return text;
  return parts.map((part, place) => (differs(part, place) ? html`<mark>${part}</mark>` : part));
}

const Side = ({ title, memory, other }) =>
  html`<${Card} title=${title}>
    <a class="statement large" dir="auto" href=${address("memories", memory.id)}>${contrasted(memory.text, other.text)}</a>
    <${Labels} memory=${memory} /><${Meters} memory=${memory} />
    <${Load} key=${memory.id} from=${() => call("evidence", { id: memory.id, around: 0, limit: 1 })}>
      ${([found]) => found && html`<${Turns} messages=${found.messages} sources=${[found.source]} />`}
    <//>
  <//>`;

/** Runs `actions[key]` for a plain key press that is not typing. */
function useKeys(actions) {
  const latest = useRef();
  latest.current = actions;
  useLayoutEffect(() => {
    function press(event) {
      const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
      if (isPlain && !event.target.closest("input, textarea, select, dialog")) latest.current[event.key.toLowerCase()]?.();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

async function loadQueue(place) {
  const [waiting, ...decided] = await Promise.all([
    call("count_reviews"),
    ...Object.keys(DECIDED).map((status) => call("reviews", { status, limit: RECENT })),
  ]);
  const offset = Math.max(0, Math.min(place, waiting - 1));
  const [review] = await call("reviews", { limit: 1, offset });
  const recent = decided.flat().sort((one, other) => new Date(other.decided_at) - new Date(one.decided_at));
  return { waiting, offset, review, recent: recent.slice(0, RECENT) };
}

const verdictOn = (review) => `${DECIDED[review.status].toLowerCase()}, on ${quoted(review.new.text)}`;
const undo = (review) => act("undo", { id: review.id }, `Undone: ${verdictOn(review)}`);

const Recent = ({ reviews }) =>
  html`<${Card} title="Decided lately">
    <ul class="rows">
      ${reviews.map(
        (review) => html`<li class="row" key=${review.id}>
          <div class="grow">
            <span class="statement">${review.new.text}</span>
            <div class="meta"><${Chip}>${DECIDED[review.status]}<//><span>Earlier: ${review.old.text}</span></div>
          </div>
          ${canWrite() && html`<${Button} icon=${Undo2} kind="small" onClick=${() => undo(review)}>Undo<//>`}
        </li>`,
      )}
    </ul>
  <//>`;

export function Review() {
  const [place, setPlace] = useState(0);
  const queue = useLoad(() => loadQueue(place), [place]);
  const { waiting = 0, offset = 0, review, recent = [] } = queue.data ?? {};
  const move = (step) => setPlace(Math.max(0, Math.min(offset + step, waiting - 1)));
  const isWriting = useRef(false);
  // No verdict falls on a conflict that is on its way off the screen.
  function alone(work) {
    if (!canWrite() || queue.busy || isWriting.current) return;
    isWriting.current = true;
    return work().finally(() => (isWriting.current = false));
  }
  const give = ({ operation }) => review && alone(() => decide(operation, review.id));
  const undoLast = () => recent[0] && alone(() => undo(recent[0]));
  useKeys({
    ...Object.fromEntries(VERDICTS.map((verdict) => [verdict.key, () => once(verdict.name, () => give(verdict))])),
    j: () => move(1),
    k: () => move(-1),
    u: () => once(UNDO, undoLast),
  });

  const keyed = (key, name, onClick, rest) =>
    html`<${Button} onClick=${onClick} aria-keyshortcuts=${key} ...${rest}>${name}<kbd aria-hidden="true">${key.toUpperCase()}</kbd><//>`;
  const conflict = () =>
    html`<div class="header">
        <p><strong>${number(offset + 1)} of ${number(waiting)}.</strong> ${capital(review.reason)}.
          <span class="muted"> The chance that the later replaces the earlier is ${percent(review.score)}.</span></p>
        <div class="actions">
          ${keyed("k", "Previous", () => move(-1), { disabled: offset === 0, kind: "small", repeats: true })}
          ${keyed("j", "Next", () => move(1), { disabled: offset + 1 >= waiting, kind: "small", repeats: true })}
        </div>
      </div>
      <div class="split even sides">
        <${Side} title="Earlier" memory=${review.old} other=${review.new} />
        <${Side} title="Later" memory=${review.new} other=${review.old} />
      </div>
      ${canWrite() && html`<div class="verdicts">${VERDICTS.map((verdict) => keyed(verdict.key, verdict.name, () => give(verdict)))}</div>`}`;
  const settled = html`<div class="card"><${Empty} icon=${Check} title="Nothing to review">
    When two memories may disagree and it is not clear which is right, both are kept and wait here for you.
  <//></div>`;
  return html`<${Header} title="Review" about="Memories that may disagree. Both stay active until you decide.">
      ${canWrite() && recent.length > 0 && html`<span class="muted last">Last: ${verdictOn(recent[0])}</span>${keyed("u", UNDO, undoLast)}`}
    <//>
    <${Loaded} from=${queue}>${() =>
      html`<div class="stack">${review ? conflict() : settled}${recent.length > 0 && html`<${Recent} reviews=${recent} />`}</div>`}<//>`;
}
