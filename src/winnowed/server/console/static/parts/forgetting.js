// Forgetting: show the plan, and carry out that plan and no other.
import { html } from "../vendor/preact.js";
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

const Plan = ({ plan }) =>
  html`<p><strong>This erases ${tally(plan)}.</strong> It cannot be undone.</p>
    ${plan.records.length > 0 &&
    html`<ul class="plan" aria-label="What goes" tabindex="0">
      ${plan.records.map((each) => html`<li><span class="muted">${label(each)}:</span> ${each.text}</li>`)}
      ${plan.unlisted > 0 && html`<li class="muted">And ${count(plan.unlisted, "more record")}</li>`}
    </ul>`}
    ${plan.unsure.length > 0 &&
    html`<p>These may be about it too. They stay, unless you tick them.</p>
      <ul class="plan" aria-label="What may be about it">
        ${plan.unsure.map(
          (each) => html`<li>
            <label><input type="checkbox" name=${each.id} /> <span class="muted">${capital(each.kind)}:</span> ${each.text}</label>
          </li>`,
        )}
      </ul>`}
    ${plan.elsewhere > 0 &&
    html`<p><strong>${staying(plan)}</strong> To reach them, choose every project and agent at the foot of the menu.</p>`}`;

/** `target` is what `operation` takes. `then` runs once it is gone, before the screen loads again. */
export async function forget(asked, hasChanged) {
  const { title, what, target, then, operation = "forget", confirm = "Forget for good" } = asked;
  const opened = location.href;
  const plan = await call(operation, { ...target, dry_run: true }).catch(reportFailure);
  if (!plan || location.href !== opened) return;
  async function submit(fields) {
    const include = plan.unsure.map(({ id }) => id).filter((id) => fields[id]);
    try {
      const erased = await call(operation, { ...target, ...(include.length && { include }), confirm: plan.digest });
      then?.();
      notify(`Erased ${tally(erased)}.${erased.elsewhere ? ` ${staying(erased)}` : ""}`);
    } catch (error) {
      if (error.kind !== "ConflictError") throw error;
      await forget(asked, true);
    } finally {
      changed();
    }
  }
  const body = html`<${Problem} error=${hasChanged && { message: CHANGED }} /><blockquote>${what}</blockquote><${Plan} plan=${plan} />`;
  ask({ title, body, confirm, danger: true, submit });
}
