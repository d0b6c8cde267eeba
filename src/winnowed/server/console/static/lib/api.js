// Every request that the console makes, and the sign-in that they are made under.
import { ZONE } from "./format.js";
import { Refusal } from "./problems.js";
import { saved, store } from "./store.js";
import { begin, carryOn, duringVisit, end, newId, visit } from "./visit.js";

const shared = saved("sign-in");
const otherTabs = new BroadcastChannel("winnowed");
// A tab keeps its own copy, so that one which missed a sign-out cannot act with the next token.
let held = shared.get();

/** What the server says of this browser. `grant` is null until it has signed in. */
export const session = store(null);
/** Rises when what is on screen may be out of date, which makes it all load again. */
export const revision = store(0);

export const refresh = () => revision.set(revision.get() + 1);
export const canWrite = () => !session.get().grant.read_only;
export const scope = () => visit.get().scope;

export function changed() {
  refresh();
  otherTabs.postMessage("changed");
}

function named({ user_id, space, agent_id, project }) {
  return Object.fromEntries(Object.entries({ user_id, space, agent_id, project }).filter(([, value]) => value));
}

export const chooseScope = (chosen) => begin({ signIn: held.id, scope: named(chosen) });

async function send(path, { method = "POST", headers, query = [], ...options } = {}) {
  const address = `${path}?${new URLSearchParams(query)}`;
  const sent = { "X-Winnowed-Token": held?.token ?? "", "X-Winnowed-Timezone": ZONE, ...headers };
  const response = await fetch(address, { method, headers: sent, ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server did not answer. Check that it is still running.");
  });
  if (response.ok) return response;
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  const error = isProblem ? new Refusal(await response.json()) : new Error(`The server answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

/** A request of this visit. `read` is given the response. */
export async function request(path, options, read = (response) => response.json()) {
  try {
    return await duringVisit(send(path, options).then(read));
  } catch (error) {
    if (error.status !== 401) throw error;
    return duringVisit(Promise.resolve().then(follow));
  }
}

/** Run one of the API's operations. */
export const call = (operation, args = {}, within = scope()) =>
  request(`/v1/operations/${operation}`, {
    query: named(within),
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(args),
  });

/** A refusal also reloads the screen, since it often means that the screen was out of date. */
export const write = (operation, args) => call(operation, args).finally(changed);

export async function resume() {
  const asked = (held = shared.get());
  const described = await (await send("/console/session", { method: "GET" })).json();
  if (held !== asked) return;
  session.set(described);
  if (described.grant) carryOn(held.id, described.scope && named(described.scope));
  else end();
}

/** Drop this tab's sign-in, and take up the browser's, if it has one. */
function follow() {
  end();
  return resume().catch((error) => session.set({ ...session.get(), grant: null, error }));
}

export async function signIn({ key, code }) {
  if (/[^!-~]/.test(key ?? code)) throw new Error("That is not a key. Copy it again, whole.");
  const headers = key ? { Authorization: `Bearer ${key}` } : { "X-Winnowed-Code": code };
  const { token } = await (await send("/console/session", { headers })).json();
  shared.set({ id: newId(), token });
  await resume();
}

/** The screen is cleared first, whatever the network does. */
export async function signOut() {
  const headers = { "X-Winnowed-Token": held.token };
  shared.set((held = null));
  end();
  await send("/console/session", { method: "DELETE", headers }).catch(() => {
    const error = new Error("You are signed out of this browser, but the server could not be told.");
    if (!held) session.set({ ...session.get(), grant: null, error });
  });
}

/** A tab that was frozen or in the browser's back-forward cache has missed any news. */
function catchUp() {
  if (shared.get()?.id !== held?.id) follow();
  else if (!document.hidden) refresh();
}

shared.watch(catchUp);
otherTabs.addEventListener("message", catchUp);
document.addEventListener("visibilitychange", catchUp);
addEventListener("focus", catchUp);
