import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { refresh, revision } from "../lib/api.js";
import { place } from "../lib/router.js";
import { Button, Problem } from "./basics.js";

// Each request counts against the tenant's quota, so a long wait is checked less often.
const POLL_MS = { first: 500, most: 10_000 };

/**
 * Load again when `inputs` change or anything is written. The old data stays until then.
 * While `isUnfinished` holds of the data, it is polled. When that ends, the whole screen loads again.
 */
export function useLoad(load, inputs = [], isUnfinished) {
  const key = JSON.stringify([revision.use(), inputs]);
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    let [wanted, pause, timer] = [true, POLL_MS.first];
    function show(data) {
      setState({ key, data });
      if (isUnfinished?.(data)) timer = setTimeout(poll, (pause = Math.min(pause * 1.2, POLL_MS.most)));
      else if (timer) refresh();
    }
    function poll() {
      load().then((data) => wanted && show(data), (error) => wanted && setState({ key, error }));
    }
    poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return { ...state, busy: state.key !== key };
}

/** Draws what `useLoad` gave, through a function. */
export const Loaded = ({ from, children }) =>
  html`<div class="loaded" aria-busy=${from.busy}>
    <${Problem} error=${from.error} />${from.data !== undefined && children(from.data)}
  </div>`;

export const Load = ({ from, inputs, isUnfinished, children }) =>
  html`<${Loaded} from=${useLoad(from, inputs, isUnfinished)}>${children}<//>`;

/** A button, and then its children. It is still pressed on coming back to the page. */
export function More({ name, children }) {
  const [shown, show] = useState();
  function extend() {
    place().extended.add(name);
    show(name);
  }
  if (shown === name || place().extended.has(name)) return children;
  return html`<div class="more"><${Button} onClick=${extend}>Show more<//></div>`;
}

/** A list that grows a page at a time. `from` is given `{ limit, offset, last }`. */
export function Pages({ from, inputs, isUnfinished, size = 30, offset = 0, last, empty, list = "rows", children }) {
  const page = useLoad(() => from({ limit: size, offset, last }), [inputs, last?.id], isUnfinished);
  const more = (items) =>
    html`<${More} name=${JSON.stringify([list, inputs, offset])}>
      <${Pages} ...${{ from, inputs, isUnfinished, size, list, children }} offset=${offset + size} last=${items.at(-1)} />
    <//>`;
  return html`<${Loaded} from=${page}>${(items) =>
    items.length
      ? html`<ul class=${list}>${items.map(children)}</ul>${items.length === size && more(items)}`
      : empty}<//>`;
}
