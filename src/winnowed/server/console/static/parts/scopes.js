// Choosing whose memory a tab shows.
import { UserRound } from "../vendor/lucide.js";
import { html, useState } from "../vendor/preact.js";
import { call, chooseScope, request, scope, session } from "../lib/api.js";
import { Button, Card, Choice, Field, Header, Problem, withFields } from "./basics.js";
import { ask, scopeParts } from "./dialogs.js";
import { Load } from "./loading.js";
import { isUploading } from "./uploads.js";

const MOST_LISTED = 1000;
const OTHER = { user_id: "Another user…", space: "Another space…" };

/** The names of the users and spaces that the key reaches. If it `isOpen`, it reaches any other too. */
async function loadHolders() {
  const { user_id, spaces } = session.get().grant;
  const isOpen = !user_id && spaces.length === 0;
  const found = isOpen ? (await request("/v1/users", { method: "GET", query: { limit: MOST_LISTED } })).items : [];
  const all = [{ user_id }, ...found, ...spaces.map((space) => ({ space })), scope() ?? {}];
  if (isOpen && scope() && !scope().space && !scope().user_id) all.push({ user_id: "default" });
  const names = (field) => [...new Set(all.map((each) => each[field]).filter(Boolean))];
  return { user_id: names("user_id"), space: names("space"), isOpen };
}

/** One of `names`, all of them, or a new one. */
function Tie({ label, name, names, value = "" }) {
  const [chosen, choose] = useState(value && `=${value}`);
  const noun = label.toLowerCase();
  const listed = [...new Set([...names, value].filter(Boolean))].map((each) => [`=${each}`, each]);
  const choices = Object.fromEntries([["", `Every ${noun}`], ...listed, ["new", `Another ${noun}…`]]);
  return html`<${Choice} label=${label} choices=${choices} value=${chosen} onChange=${({ target }) => choose(target.value)} />
    ${chosen === "new"
      ? html`<${Field} label="Name of the ${noun}" name=${name} required />`
      : html`<input type="hidden" name=${name} value=${chosen.slice(1)} />`}`;
}

function Fields({ holders }) {
  const now = scope() ? scopeParts()[0] : holders.user_id.length ? ["user", holders.user_id[0]] : ["space", holders.space[0]];
  const first = JSON.stringify([now[0] === "user" ? "user_id" : "space", now[1]]);
  const [chosen, choose] = useState(first);
  const [field, name] = JSON.parse(chosen);
  const kept = (chosen === first && scope()) || {};
  const option = (each, text, ...value) => html`<option value=${JSON.stringify([each, ...value])}>${text}</option>`;
  const group = (label, each) =>
    (holders.isOpen || holders[each].length > 0) &&
    html`<optgroup label=${label}>
      ${holders[each].map((holder) => option(each, holder, holder))}${holders.isOpen && option(each, OTHER[each])}
    </optgroup>`;
  const load = async () => (name ? call("ties", {}, { [field]: name }) : { projects: [], agents: [] });
  return html`<${Field} as="select" label="User or shared space" value=${chosen} onChange=${({ target }) => choose(target.value)}>
      ${group("Users", "user_id")}${group("Shared spaces", "space")}
    <//>
    ${name
      ? html`<input type="hidden" name=${field} value=${name} />`
      : html`<${Field} label=${field === "space" ? "Name of the space" : "Name of the user"} name=${field} required />`}
    <${Load} key=${chosen} from=${load}>${({ projects, agents }) =>
      html`<div class="stack">
        <${Tie} label="Project" name="project" names=${projects} value=${kept.project} />
        <${Tie} label="Agent" name="agent_id" names=${agents} value=${kept.agent_id} />
      </div>`}<//>`;
}

const Chooser = () =>
  html`<p>Tenant <b>${session.get().grant.tenant}</b></p>
    <${Load} from=${loadHolders}>${(holders) => html`<div class="stack"><${Fields} holders=${holders} /></div>`}<//>
    ${isUploading() && html`<p class="failure">An import is under way here. Changing this stops it.</p>`}`;

async function submit(fields) {
  if (!fields.user_id && !fields.space) throw new Error("Choose a user or a space.");
  await call("count_reviews", {}, fields); // Refused, if the key does not reach it.
  chooseScope(fields);
}

export function ScopeButton() {
  const parts = scopeParts().map(([kind, name]) => (kind === "space" ? `Space ${name}` : name));
  const open = () => ask({ title: "Whose memory?", body: html`<${Chooser} />`, confirm: "Show", writes: false, submit });
  return html`<${Button} icon=${UserRound} kind="scope" title="Choose whose memory to show" onClick=${open}>
    <span><span>${parts.join(" · ")}</span> <small class="muted">Tenant ${session.get().grant.tenant}</small></span>
  <//>`;
}

/** Shown in place of any view, when a key reaches several users and none is its own. */
export function Landing() {
  const [error, setError] = useState();
  return html`<${Header} title="Whose memory?" about="This key reaches every user and space of its tenant." />
    <form class="landing" onSubmit=${withFields((fields) => submit(fields).catch(setError))}>
      <${Card} title="Choose one to begin">
        <${Chooser} /><${Problem} error=${error} />
        <div class="actions"><${Button} type="submit" kind="primary">Show<//></div>
      <//>
    </form>`;
}
