import { saved, store } from "./store.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = saved("theme");
export const theme = store();

function apply() {
  const name = chosen.get() ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

/** Going back to the system's theme means following the system again. */
export function switchTheme() {
  const next = theme.get() === "dark" ? "light" : "dark";
  chosen.set((next === "dark") === system.matches ? null : next);
  apply();
}

system.addEventListener("change", apply);
chosen.watch(apply);
apply();
