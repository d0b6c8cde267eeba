// A view's address follows the #, so what people search for reaches no server's log.
import { store } from "./store.js";

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // A stray % in a typed address stands for itself.
  }
}

function read() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const [view, id] = path.split("/").map(decoded);
  return { view: view || "profile", id, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export const route = store(read());
addEventListener("hashchange", () => route.set(read()));

export function address(view, id, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${view}${id ? `/${encodeURIComponent(id)}` : ""}${given && `?${given}`}`;
}

export function go(hash, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  route.set(read());
}

/** Change some fields of this view's query. */
export function refine(changes, options = { replace: true }) {
  const { view, id, query } = route.get();
  go(address(view, id, { ...query, ...changes }), options);
}
