// The API words its errors for programmers. A person here has no use for ids, options or commands.
import { capital } from "./format.js";

const NOUNS = { mem: "memory", rev: "review", chg: "change", job: "job", ent: "entity", imp: "import", msg: "message" };
const ID = String.raw`'?\b([a-z]{3,4})_[0-9a-f]{18,24}\b'?`;
const APPOSED_ID = new RegExp(`, ${ID}`, "g");
const NAMING_ID = new RegExp(`(?:\\b(?:${Object.values(NOUNS).join("|")}|candidate|withdrawal) )?${ID}`, "gi");
const IS_TECHNICAL = /`|\s--[a-z]/;
const GONE = "That is not here. It may have been forgotten, or be in another user, space or project.";

function plainLine(line, article) {
  const [cause, ...remedies] = line
    .replace(/^\w+: bad argument '(\w+)[^']*'/, (_, name) => capital(name))
    .replace(APPOSED_ID, "")
    .replace(NAMING_ID, (_, prefix, at, whole) => `${/(^|\. )$/.test(whole.slice(0, at)) ? capital(article) : article} ${NOUNS[prefix] ?? "item"}`)
    .split(/(?<=[.?]) (?=[A-Z`])/);
  return [cause.replaceAll("`", ""), ...remedies.filter((each) => !IS_TECHNICAL.test(each))].join(" ");
}

/** An id becomes `article` and the kind of thing that it names. */
export const plainly = (detail, article = "this") => detail.split("\n").map((line) => plainLine(line, article)).join("\n");

/** A problem that the server reported. `kind` is the class that the SDK would raise. */
export class Refusal extends Error {
  constructor({ detail, error }) {
    super(error === "NotFoundError" ? GONE : plainly(detail));
    Object.assign(this, { detail, kind: error });
  }
}
