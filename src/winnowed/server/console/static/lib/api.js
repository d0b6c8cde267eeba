// Every request that the console makes.
import { ZONE } from "./format.js";
import { savedStore, store } from "./store.js";

const token = savedStore("token", "");

/** What the server says of this browser. `grant` is null until it has signed in. */
export const session = store(null);
/** The user, space, agent and project that were chosen here, if any were. */
export const chosenScope = savedStore("scope", null);
/** Rises after each write, which makes all that is on screen load again. */
export const revision = store(0);

export const changed = () => revision.set(revision.get() + 1);
export const canWrite = () => !session.get().grant.read_only;

export function scope(given = chosenScope.get() ?? session.get().scope) {
  const { user_id, space, agent_id, project } = given;
  const named = Object.entries({ user_id, space, agent_id, project });
  return Object.fromEntries(named.filter(([, value]) => value));
}

export async function request(path, { method = "POST", headers, query = [], ...options } = {}) {
  const address = `${path}?${new URLSearchParams(query)}`;
  const sent = { "X-Winnowed-Token": token.get(), "X-Winnowed-Timezone": ZONE, ...headers };
  const response = await fetch(address, { method, headers: sent, ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server did not answer. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401 && session.get()?.grant) await resume();
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  throw new Error(isProblem ? (await response.json()).detail : `The server answered ${response.status}.`);
}

/** Run one of the API's operations. */
export async function call(operation, args = {}, within) {
  const response = await request(`/v1/operations/${operation}`, {
    query: scope(within),
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(args),
  });
  return response.json();
}

export async function write(operation, args) {
  const result = await call(operation, args);
  changed();
  return result;
}

export async function resume() {
  session.set(await (await request("/console/session", { method: "GET" })).json());
}

export async function signIn({ key, code }) {
  if (/[^!-~]/.test(key ?? code)) throw new Error("That is not a key. Copy it again, whole.");
  const headers = key ? { Authorization: `Bearer ${key}` } : { "X-Winnowed-Code": code };
  token.set((await (await request("/console/session", { headers })).json()).token);
  chosenScope.set(null);
  await resume();
}

export async function signOut() {
  const headers = { "X-Winnowed-Token": token.get() };
  token.set("");
  await request("/console/session", { method: "DELETE", headers });
  await resume();
}
