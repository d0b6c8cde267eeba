// A visit is one sign-in, in one scope, in one tab. All that the console holds of anyone ends with it.
import { saved, store } from "./store.js";

const inThisTab = saved("visit", sessionStorage);
const inAnyTab = saved("visit");
let ending;

/** `{ id, signIn, scope, signal }`. It is null when signed out, and undefined until that is known. */
export const visit = store();

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** A store that is made anew for each visit. State that is not in a component belongs in one. */
export function visitStore(make = () => null) {
  const inner = store(make());
  visit.watch(() => inner.set(make()));
  return inner;
}

function keep() {
  const { id, signIn, scope } = visit.get();
  for (const place of [inThisTab, inAnyTab]) place.set({ id, signIn, scope });
}

/** `scope` is null while it is yet to be chosen. */
export function begin({ id = newId(), signIn, scope }) {
  ending?.abort();
  ending = new AbortController();
  visit.set({ id, signIn, scope, signal: ending.signal });
  keep();
}

/** Go on with this tab's visit or, in a new tab, with that of the tab that was used last. */
export function carryOn(signIn, scope) {
  begin([inThisTab.get(), inAnyTab.get()].find((each) => each?.signIn === signIn) ?? { signIn, scope });
}

export function end() {
  ending?.abort();
  inThisTab.set(null);
  if (inAnyTab.get()?.signIn === visit.get()?.signIn) inAnyTab.set(null);
  visit.set(null);
}

/** What the promise gives, but never if the visit ends first: nothing then reaches the next one. */
export function duringVisit(promise) {
  const { signal } = visit.get();
  return promise.finally(() => signal.aborted && new Promise(() => {}));
}

addEventListener("focus", () => visit.get() && keep());
