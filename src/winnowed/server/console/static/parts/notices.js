// What an action did, or why it failed.
import { Undo2, X } from "../vendor/lucide.js";
import { html } from "../vendor/preact.js";
import { write } from "../lib/api.js";
import { visitStore } from "../lib/visit.js";
import { Button } from "./basics.js";

const SHOWN_MS = 12_000;
const notice = visitStore();

/** `undo` takes back just what `text` says. `link` is `[name, href]`. A failure stays until it is dismissed. */
export function notify(text, { undo, link, failed } = {}) {
  const shown = { text, undo, link, failed };
  notice.set(shown);
  if (!failed) setTimeout(() => notice.get() === shown && notice.set(null), SHOWN_MS);
}

export const reportFailure = (error) => notify(error.message, { failed: true });

/** Write, and say how it went. `done` is the words, or gives them from the result. */
export async function act(operation, args, done, options) {
  try {
    const result = await write(operation, args);
    notify(typeof done === "function" ? done(result) : done, options);
  } catch (error) {
    reportFailure(error);
  }
}

export function Notices() {
  const shown = notice.use();
  const undo = () => shown.undo().then(() => notify(`Undone: ${shown.text}`), reportFailure);
  return html`<div class="notices" role="status">
    ${shown &&
    html`<div class="notice ${shown.failed ? "problem" : ""}">
      <span>${shown.text}</span>
      ${shown.link && html`<a class="button" href=${shown.link[1]}>${shown.link[0]}</a>`}
      ${shown.undo && html`<${Button} icon=${Undo2} onClick=${undo}>Undo<//>`}
      <${Button} icon=${X} label="Dismiss" onClick=${() => notice.set(null)} />
    </div>`}
  </div>`;
}
