import { html } from "../vendor/preact.js";
import { capital } from "../lib/format.js";

const WORK = { run: "Command", write: "File written", edit: "File edited" };

function speakerOf({ name, owner, role, metadata }) {
  if (role !== "tool") return name ?? (owner ? "You" : capital(role));
  return WORK[metadata.tool_action] ?? (metadata.tool_failed ? "Failed" : (name ?? "Output"));
}

/** The API counts in code points, and JavaScript's strings do not. */
function marked(text, spans) {
  const characters = [...text];
  let done = 0;
  const upTo = (end) => characters.slice(done, (done = Math.max(done, end))).join("");
  const parts = spans.map(({ start, end }) => html`${upTo(start)}<mark>${upTo(end)}</mark>`);
  return [...parts, upTo(characters.length)];
}

/** Messages, with the spans that `sources` cite highlighted. Any others then step back. */
export function Turns({ messages, sources = [] }) {
  function turn(message) {
    const { key, owner, role, text } = message;
    const spans = sources.filter((source) => source.message_key === key);
    return html`<li class="turn ${owner ? "own" : role} ${sources.length > 0 && spans.length === 0 ? "beside" : ""}">
      <span class="speaker">${speakerOf(message)}</span>
      <p dir="auto" tabindex=${role === "tool" ? 0 : null}>${spans.length ? marked(text, spans) : text}</p>
    </li>`;
  }
  return html`<ul class="turns">${messages.map(turn)}</ul>`;
}
