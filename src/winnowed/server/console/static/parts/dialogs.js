import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { scope, session } from "../lib/api.js";
import { newId, visitStore } from "../lib/visit.js";
import { Button, Problem, withFields } from "./basics.js";
import { reportFailure } from "./notices.js";

const open = visitStore();

/** Show a form. If `submit` fails, the form stays, with what was typed and the reason. */
export const ask = (form) => open.set({ ...form, id: newId() });

/** The parts of this visit's scope that are set, each as `[kind, name]`. */
export function scopeParts() {
  const { user_id, space, agent_id, project } = scope();
  const owner = space ? ["space", space] : ["user", user_id ?? session.get().grant.user_id ?? "default"];
  return [owner, ["project", project], ["agent", agent_id]].filter(([, name]) => name);
}

/** Says where a form writes. */
export const Whereabouts = () =>
  html`<p class="muted whereabouts">In${" "}
    ${[...scopeParts(), ["tenant", session.get().grant.tenant]].map(([kind, name], at) => html`${at > 0 && ", "}${kind} <b>${name}</b>`)}
  </p>`;

function Dialog({ id, title, body, confirm, danger, submit, writes = true }) {
  const ref = useRef();
  const [{ busy, error }, setState] = useState({});
  useLayoutEffect(() => ref.current.showModal(), []);
  const close = () => ref.current?.close();
  async function send(...given) {
    if (busy) return;
    setState({ busy: true });
    try {
      await submit(...given);
      close();
    } catch (error) {
      if (ref.current?.open) setState({ error });
      else reportFailure(error);
    }
  }
  return html`<dialog ref=${ref} aria-labelledby="dialog-title" onClose=${() => open.get()?.id === id && open.set(null)}>
    <form class="stack" onSubmit=${withFields(send)}>
      <div><h2 id="dialog-title">${title}</h2>${writes && html`<${Whereabouts} />`}</div>
      ${body}
      <${Problem} error=${error} />
      <div class="actions end">
        <${Button} onClick=${close}>Cancel<//>
        <${Button} type="submit" kind=${danger ? "danger" : "primary"} aria-disabled=${!!busy}>${confirm}<//>
      </div>
    </form>
  </dialog>`;
}

export function Dialogs() {
  const form = open.use();
  return form && html`<${Dialog} key=${form.id} ...${form} />`;
}
