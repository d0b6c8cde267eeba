// Changing a memory: say what that did, and offer to undo that and nothing else.
import { call, write } from "../lib/api.js";
import { quoted } from "../lib/format.js";
import { address } from "../lib/router.js";
import { act, notify, reportFailure } from "./notices.js";

const VERDICTS = {
  accept: ({ old, new: later }) => `Kept ${quoted(later.text)} It replaces ${quoted(old.text)}`,
  reject: ({ old, new: later }) => `Kept ${quoted(old.text)} Retracted ${quoted(later.text)}`,
  keep_both: ({ old, new: later }) => `Kept both ${quoted(old.text)} and ${quoted(later.text)}`,
};
const EFFECTS = {
  duplicate: "Already known, and reinforced:",
  refines: "Remembered. It adds detail to",
  supersedes: "Remembered. It replaces",
  corrects: "Remembered. It corrects",
  backfilled: "Filed as past, because of the later",
  uncertain: "Remembered. It waits for review, as a possible change from",
  retracts: "Not stored, but read as a correction. Retracted",
  withdraws: "Not stored, but read as a request to forget. Withdrew",
};

const maskedIn = ({ masked }) => (masked.length ? ` Masked: ${masked.join(", ")}.` : "");

/** An undo of a memory's latest changes as they stand now, whatever befalls it afterwards. */
async function undoOf(memory_id, limit) {
  const changes = await call("changes", { memory_id, limit });
  return async () => {
    for (const { id } of changes) await write("undo", { id });
  };
}

/** An operation that takes a memory's id, and that is recorded as a change. */
export const change = (operation, { id, text }, done, besides) =>
  write(operation, { id })
    .then(async () => notify(`${done}: ${quoted(text)}${(await besides?.()) ?? ""}`, { undo: await undoOf(id, 1) }))
    .catch(reportFailure);

/** The earlier versions that a memory's latest change made active. */
async function restoredBy(id) {
  const [[{ memory_ids }], versions] = await Promise.all([call("changes", { memory_id: id, limit: 1 }), call("history", { id })]);
  const restored = versions.filter((each) => each.status === "active" && memory_ids.includes(each.id));
  return restored.map(({ text }) => ` This holds again: ${quoted(text)}`).join("");
}

export const retract = (memory) => change("retract", memory, "Retracted, as never having been true", () => restoredBy(memory.id));

export const pin = ({ id, text, pinned }) =>
  act("pin", { id, pinned: !pinned }, `${pinned ? "Unpinned" : "Pinned"}: ${quoted(text)}`, { undo: () => write("pin", { id, pinned }) });

export const decide = (operation, review_id) =>
  act(operation, { review_id }, VERDICTS[operation], { undo: () => write("undo", { id: review_id }) });

/** Run `remember` or `rescue`, and say what became of the statement and of any that it met. */
export async function admit(operation, args) {
  const memory = await write(operation, args);
  const isRequest = ["withdrawn", "retracted"].includes(memory.status);
  if (isRequest) {
    const effect = EFFECTS[memory.status === "withdrawn" ? "withdraws" : "retracts"];
    return notify(`${effect} ${quoted(memory.text)}`, { undo: await undoOf(memory.id, 1) });
  }
  const fates = await call("decisions", { memory_id: memory.id });
  const { outcome, target_id } = fates.find(({ id }) => id === args.fate_id) ?? fates[0] ?? {};
  const met = target_id && outcome !== "duplicate" ? await call("get", { id: target_id }) : memory;
  const link = outcome === "uncertain" ? ["Review", address("review")] : ["Open", address("memories", memory.id)];
  notify(`${EFFECTS[outcome] ?? "Remembered:"} ${quoted(met.text)}${maskedIn(memory)}`, { link });
}

/** Gives the memory as it now stands. `before` has the earlier value of each field in `edits`. */
export async function save(id, edits, before) {
  const saved = await write("update", { id, ...edits });
  const isNewVersion = saved.id !== id;
  const undo = isNewVersion ? await undoOf(saved.id) : () => write("update", { id, ...before });
  const isPast = saved.status === "superseded" ? " A later memory replaces it." : "";
  const isDisputed = saved.possibly_replaces.length + saved.possibly_replaced_by.length > 0;
  notify(`Saved: ${quoted(saved.text)}${isPast}${isDisputed ? " It waits for review." : ""}${maskedIn(saved)}`, { undo });
  return saved;
}
