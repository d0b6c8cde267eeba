// An action happens once, to what was on screen when it was chosen.
import { revision } from "./api.js";
import { visitStore } from "./visit.js";

/** Less than anyone needs to read the row that has moved under the pointer. */
const GLANCE_MS = 400;
const CHECK_MS = 30;

/** The names of the actions that take no click or key for now. */
export const underWay = visitStore(() => []);

const pause = (ms) => new Promise((done) => setTimeout(done, ms));

/** Until nothing on screen is loading. */
export async function drawn() {
  do await pause(CHECK_MS);
  while (document.querySelector("[aria-busy=true]"));
}

/** Do `work`, unless one of its name is running, or has changed the screen too lately to be seen. */
export async function once(name, work) {
  if (underWay.get().includes(name)) return;
  const [before, result] = [revision.get(), work()];
  if (!(result instanceof Promise)) return;
  underWay.set([...underWay.get(), name]);
  try {
    await result;
    if (revision.get() !== before) await drawn().then(() => pause(GLANCE_MS));
  } finally {
    underWay.set(underWay.get().filter((each) => each !== name));
  }
}
