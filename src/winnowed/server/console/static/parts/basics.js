import { ArrowLeft } from "../vendor/lucide.js";
import { h, html, useId, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { once, underWay } from "../lib/acting.js";
import { endOf, percent, startOf } from "../lib/format.js";
import { address, refine, returnTo } from "../lib/router.js";

export const Icon = ({ of }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${of.map((part) => h(...part))}</svg>`;

/** It acts once for a double click, unless it `repeats`. With no children, `label` names it. */
export function Button({ icon, label, kind = "", onClick, repeats, children, ...rest }) {
  const name = label ?? [children].flat().find((child) => typeof child === "string");
  function click(event) {
    if (event.detail > 1 && !repeats) event.preventDefault();
    else if (onClick) once(name, onClick);
  }
  return html`<button type="button" class="button ${kind} ${children ? "" : "bare"}" title=${label}
    aria-label=${label} aria-disabled=${underWay.use().includes(name)} onClick=${click} ...${rest}>
    ${icon && html`<${Icon} of=${icon} />`}${children}
  </button>`;
}

/** The link from a record to the list that it was opened from. */
export function Back({ to, children }) {
  function click(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    returnTo(to);
  }
  return html`<a class="back" href=${address(to)} onClick=${click}><${Icon} of=${ArrowLeft} />${children}</a>`;
}

export const Chip = ({ tone = "", children }) => html`<span class="chip ${tone}">${children}</span>`;

export const Bar = ({ share, tone = "" }) =>
  html`<span class="bar ${tone}"><span style=${{ width: `${Math.min(1, share) * 100}%` }} /></span>`;

export const Meter = ({ label, share, tone }) =>
  html`<span class="meter"><span>${label}</span><${Bar} share=${share} tone=${tone} /><b>${percent(share)}</b></span>`;

export const Header = ({ title, about, children }) =>
  html`<header class="header">
    <div><h1>${title}</h1>${about && html`<p class="muted">${about}</p>`}</div>
    <div class="actions">${children}</div>
  </header>`;

export function Card({ title, aside, children }) {
  return html`<section class="card">
    <header><h2>${title}</h2>${aside && html`<div class="aside">${aside}</div>`}</header>
    ${children}
  </section>`;
}

export const Empty = ({ icon, title, action, children }) =>
  html`<div class="empty">
    ${icon && html`<${Icon} of=${icon} />`}<strong>${title}</strong>
    <p class="muted">${children}</p>${action}
  </div>`;

export const importAction = html`<a class="button" href="#/import">Import chats</a>`;

export const Problem = ({ error }) => error && html`<p class="problem" role="alert">${error.message}</p>`;

export function Field({ label, as = "input", children, ...rest }) {
  const id = useId();
  return html`<div class="field"><label for=${id}>${label}</label><${as} id=${id} ...${rest}>${children}<//></div>`;
}

/** `choices` maps each value to its name. */
export const Choice = ({ choices, ...rest }) =>
  html`<${Field} as="select" ...${rest}>
    ${Object.entries(choices).map(([value, name]) => html`<option value=${value}>${name}</option>`)}
  <//>`;

/** A search box that reports what was typed once the typing pauses. */
export function SearchField({ value = "", onSearch, ...rest }) {
  const [typed, setTyped] = useState(value);
  const timer = useRef();
  useLayoutEffect(() => setTyped(value), [value]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  function type({ target }) {
    setTyped(target.value);
    clearTimeout(timer.current);
    timer.current = setTimeout(onSearch, 200, target.value);
  }
  return html`<${Field} type="search" value=${typed} onInput=${type} ...${rest} />`;
}

/** A date that is kept in the address, under `name`. */
export const DateFilter = ({ name, query, ...rest }) =>
  html`<${Field} type="date" max="8999-12-31" value=${query[name] ?? ""} onChange=${({ target }) => refine({ [name]: target.value })} ...${rest} />`;

/** Words and a span of days. `searched` turns them into an operation's arguments. */
export const SearchBar = ({ query, placeholder }) =>
  html`<div class="toolbar" role="search">
    <${SearchField} label="Search" placeholder=${placeholder} value=${query.q} onSearch=${(q) => refine({ q })} />
    <${DateFilter} label="From" name="from" query=${query} /><${DateFilter} label="To" name="to" query=${query} />
  </div>`;

export const searched = ({ q, from, to }) => ({ contains: q, since: startOf(from), until: endOf(to) });

/** Text in which backticks mark the names of settings and commands. */
export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

/** Pairs of a name and a value. Those with no value are left out. */
export const Facts = ({ of }) =>
  html`<dl class="facts">${of.map(([name, value]) => !!value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

/** Links of `[name, href, isCurrent]`. */
export const Tabs = ({ label, links }) =>
  html`<nav class="tabs" aria-label=${label}>
    ${links.map(([name, href, current]) => html`<a href=${href} aria-current=${current ? "page" : null}>${name}</a>`)}
  </nav>`;

export const Code = ({ label, children }) =>
  html`<pre class="code" tabindex="0" role="group" aria-label=${label}>${children}</pre>`;

/** A submit handler that is given the form's fields, and its data for any that has several values. */
export const withFields = (handle) => (event) => {
  event.preventDefault();
  const data = new FormData(event.target);
  handle(Object.fromEntries(data), data);
};

/** A ref, and the width in pixels of the element that has it. */
export function useWidth() {
  const ref = useRef();
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}
