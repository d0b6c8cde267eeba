// State that outlives a view.
import { useLayoutEffect, useState } from "../vendor/preact.js";

export function store(value) {
  const listeners = new Set();
  function watch(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener({});
    },
    watch,
    /** The value, as a hook. */
    use() {
      const [, redraw] = useState();
      useLayoutEffect(() => watch(redraw), []);
      return value;
    },
  };
}

/** A value in the browser's storage: `localStorage` for all tabs, or `sessionStorage` for this one. */
export function saved(name, storage = localStorage) {
  const key = `winnowed.${name}`;
  return {
    get: () => JSON.parse(storage.getItem(key)),
    set: (next) => (next === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(next))),
    /** Called when another tab changes it. */
    watch: (listener) => addEventListener("storage", (event) => [key, null].includes(event.key) && listener()),
  };
}
