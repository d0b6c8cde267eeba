// Forgetting: show the plan, and carry out that plan and no other.
import { html, useRef, useState } from "../vendor/preact.js";
import { call, changed } from "../lib/api.js";
import { capital, count } from "../lib/format.js";
import { Problem } from "./basics.js";
import { ask } from "./dialogs.js";
import { notify, reportFailure } from "./notices.js";

const CHANGED = "What would go changed while you were looking, so nothing was erased. This is the plan now.";
const LINKS = { version: "an earlier version", source: "its source", echo: "repeats it", copy: "a copy" };

const tally = ({ memories, messages }) =>
  `${count(memories, "memory", "memories")}, and text from ${count(messages, "message")}`;
const staying = ({ elsewhere }) => `Left under other agents or projects: ${count(elsewhere, "record")}.`;
const label = ({ kind, action, link }) =>
  [capital(kind), LINKS[link], action === "cut" && "in part"].filter(Boolean).join(", ");

const Goes = ({ plan }) =>
  html`<p><strong>This erases ${tally(plan)}.</strong> It cannot be undone.</p>
    ${plan.records.length > 0 &&
    html`<ul class="plan" aria-label="What goes" tabindex="0">
      ${plan.records.map((each) => html`<li><span class="muted">${label(each)}:</span> ${each.text}</li>`)}
      ${plan.unlisted > 0 && html`<li class="muted">And ${count(plan.unlisted, "more record")}</li>`}
    </ul>`}`;

/** Ticking a record makes a new plan, since more may go with it. `onShow` is told which is on screen. */
function Plan({ first, planWith, onShow }) {
  const [{ plan, included, error }, setShown] = useState({ plan: first, included: [] });
  const latest = useRef();
  async function tick({ currentTarget }) {
    const include = (latest.current = [...currentTarget.querySelectorAll(":checked")].map(({ value }) => value));
    onShow(null);
    const next = await planWith(include).then((made) => ({ plan: made }), (failure) => ({ plan, error: failure }));
    if (latest.current !== include) return;
    setShown({ ...next, included: include });
    if (!next.error) onShow({ include, digest: next.plan.digest });
  }
  const isIn = ({ records }, id) => records.some((each) => each.id === id);
  const isDrawnIn = (id) => isIn(plan, id) && !isIn(first, id) && !included.includes(id);
  const choice = ({ id, kind, text }) =>
    html`<li><label>
      <input type="checkbox" value=${id} /> <span class="muted">${capital(kind)}:</span> ${text}
      ${isDrawnIn(id) && html` <span class="muted">It goes with what you ticked.</span>`}
    </label></li>`;
  return html`${first.unsure.length > 0 &&
    html`<p>These may be about it too. They stay, unless you tick them.</p>
      <ul class="plan" aria-label="What may be about it" onChange=${tick}>${first.unsure.map(choice)}</ul>`}
    <${Goes} plan=${plan} /><${Problem} error=${error} />
    ${plan.elsewhere > 0 &&
    html`<p><strong>${staying(plan)}</strong> To reach them, choose every project and agent at the foot of the menu.</p>`}`;
}

/** `target` is what `operation` takes. `then` runs once it is gone, before the screen loads again. */
export async function forget(asked, hasChanged) {
  const { title, what, target, then, operation = "forget", confirm = "Forget for good" } = asked;
  const run = (include, args) => call(operation, { ...target, ...(include.length && { include }), ...args });
  const planWith = (include) => run(include, { dry_run: true });
  const opened = location.href;
  const first = await planWith([]).catch(reportFailure);
  if (!first || location.href !== opened) return;
  let shown = { include: [], digest: first.digest };
  async function submit() {
    if (!shown) throw new Error("The plan for what you ticked was not shown yet, so nothing was erased.");
    try {
      const erased = await run(shown.include, { confirm: shown.digest });
      then?.();
      notify(`Erased ${tally(erased)}.${erased.elsewhere ? ` ${staying(erased)}` : ""}`);
    } catch (error) {
      if (error.kind !== "ConflictError") throw error;
      await forget(asked, true);
    } finally {
      changed();
    }
  }
  const body = html`<${Problem} error=${hasChanged && { message: CHANGED }} /><blockquote>${what}</blockquote>
    <${Plan} first=${first} planWith=${planWith} onShow=${(now) => (shown = now)} />`;
  ask({ title, body, confirm, danger: true, submit });
}
