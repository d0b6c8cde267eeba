// The files of this visit, sent one at a time. They go on while other views are open.
import { changed, request, scope, session } from "../lib/api.js";
import { number, ZONE } from "../lib/format.js";
import { plainly } from "../lib/problems.js";
import { newId, visit, visitStore } from "../lib/visit.js";

const AGAIN = "Importing the file again adds only what is missing.";

/** Each has an `id`, a `file` and `answers`, and one of: a `stage`, a `question`, a `report` or an `error`. */
export const uploads = visitStore(() => []);

export const isUploading = () => uploads.get().some((each) => each.stage);

addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());

export function show({ id, file, answers, stopper }, state) {
  uploads.set(uploads.get().map((each) => (each.id === id ? { id, file, answers, stopper, ...state } : each)));
}

async function readEvents(response, upload) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, last] = ["", { stage: "uploading" }];
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    if (lines.length) last = JSON.parse(lines.at(-1));
    if (last.stage) show(upload, last);
  }
  if (last.stage) return { error: `The server stopped early. ${AGAIN}` };
  return last.error ? { error: plainly(last.error), isDocument: last.error.includes("`winnowed ingest`") } : last;
}

async function send(upload) {
  const { file, answers, stopper } = upload;
  const limit = session.get().grant.max_body;
  if (file.size > limit) {
    return { error: `This key may send ${number(limit)} bytes at once, and the file has ${number(file.size)}. Import it from the command line, which sends it in parts.` };
  }
  const query = [...Object.entries({ ...scope(), name: file.name, timezone: ZONE }), ...answers.map((answer) => ["answer", answer])];
  const signal = AbortSignal.any([stopper.signal, visit.get().signal]);
  return request("/console/import", { query, body: file, signal }, (response) => readEvents(response, upload)).catch((error) => ({
    error: error.name === "AbortError" ? `Stopped. ${AGAIN}` : error.message,
  }));
}

async function sendNext() {
  const next = uploads.get().find((each) => each.stage === "waiting");
  if (!next || uploads.get().some((each) => each.stage && each.stage !== "waiting")) return;
  show(next, { stage: "uploading" });
  show(next, await send(next));
  changed();
  sendNext();
}

export function enqueue(files) {
  const added = files.map((file) => ({ id: newId(), file, answers: [], stopper: new AbortController(), stage: "waiting" }));
  uploads.set([...uploads.get().filter((each) => each.stage || each.question), ...added]);
  sendNext();
}

/** The server keeps no file, so one that raised a question is sent again with the answer. */
export function answer(upload, choice) {
  show({ ...upload, answers: [...upload.answers, choice] }, { stage: "waiting" });
  sendNext();
}

export const dismiss = (isMeant) => uploads.set(uploads.get().filter((each) => !isMeant(each)));
