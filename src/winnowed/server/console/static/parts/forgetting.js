// Forgetting: show the plan, and carry out that plan and no other.
import { html } from "../vendor/preact.js";
import { call, changed } from "../lib/api.js";
import { capital, count } from "../lib/format.js";
import { go } from "../lib/router.js";
import { ask } from "./dialogs.js";
import { notify, reportFailure } from "./notices.js";

const LINKS = { version: "an earlier version", source: "its source", echo: "repeats it", copy: "a copy" };

const tally = ({ memories, messages }) =>
  `${count(memories, "memory", "memories")}, and text from ${count(messages, "message")}`;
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
    html`<p>${count(plan.elsewhere, "more record")} under other agents or projects will stay. To reach them, choose the whole user.</p>`}`;

/** `target` is what the `forget` operation takes. `leaveFor` is where to go once it is gone. */
export async function forget({ title, what, target, leaveFor }) {
  const opened = location.href;
  const plan = await call("forget", { ...target, dry_run: true }).catch(reportFailure);
  if (!plan || location.href !== opened) return;
  ask({
    title,
    body: html`${what}<${Plan} plan=${plan} />`,
    confirm: "Forget for good",
    danger: true,
    async submit(fields) {
      const include = plan.unsure.map(({ id }) => id).filter((id) => fields[id]);
      const erased = await call("forget", { ...target, include, confirm: plan.digest });
      if (leaveFor) go(leaveFor, { replace: true });
      changed();
      notify(`Erased ${tally(erased)}.`);
    },
  });
}
