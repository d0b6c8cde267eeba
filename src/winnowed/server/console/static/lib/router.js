// A view's address follows the #, so what people search for reaches no server's log.
import { store } from "./store.js";
import { newId, visit, visitStore } from "./visit.js";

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
/** For each entry of the history: how far it was scrolled, and which of its lists were extended. */
const places = visitStore(() => new Map());
/** For each view, the entry at which its list was last seen. */
const lists = visitStore(() => new Map());

export function place(entry = route.get().entry) {
  if (!places.get().has(entry)) places.get().set(entry, { top: 0, extended: new Set() });
  return places.get().get(entry);
}

/** An entry of another visit loses its search and its id, which were someone else's. */
function arrive() {
  const [current, owner] = [visit.get(), history.state?.visit];
  if (current !== undefined && owner && owner !== current?.id) {
    history.replaceState(null, "", current ? address(read().view) : "#/");
  }
  if (current && !history.state) history.replaceState({ visit: current.id, entry: newId() }, "");
  const next = { ...read(), entry: history.state?.entry };
  if (!next.id) lists.get().set(next.view, { hash: location.hash, state: history.state });
  place().top = scrollY;
  route.set(next);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", arrive);
addEventListener("popstate", arrive);
visit.watch(arrive);

export function address(view, id, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${view}${id ? `/${encodeURIComponent(id)}` : ""}${given && `?${given}`}`;
}

export function go(hash, { replace = false, state = null } = {}) {
  history[replace ? "replaceState" : "pushState"](state, "", hash);
  arrive();
}

/** Go to a view's list as it was left, with its filters and its position. */
export function returnTo(view, options) {
  const { hash = address(view), state } = lists.get().get(view) ?? {};
  go(hash, { ...options, state });
}

/** Change some fields of this view's query. */
export function refine(changes, options = { replace: true }) {
  const { view, id, query } = route.get();
  go(address(view, id, { ...query, ...changes }), options);
}
