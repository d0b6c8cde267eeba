// The frame around every view.
import * as icons from "./vendor/lucide.js";
import { html, useErrorBoundary, useLayoutEffect, useRef } from "./vendor/preact.js";
import { drawn } from "./lib/acting.js";
import { call, scope, signOut } from "./lib/api.js";
import { count, number } from "./lib/format.js";
import { address, place, route } from "./lib/router.js";
import { switchTheme, theme } from "./lib/theme.js";
import { Button, Empty, Header, Icon, Problem } from "./parts/basics.js";
import { Dialogs } from "./parts/dialogs.js";
import { useLoad } from "./parts/loading.js";
import { Notices } from "./parts/notices.js";
import { Landing, ScopeButton } from "./parts/scopes.js";
import { Artifacts } from "./views/artifacts.js";
import { Entities } from "./views/entities.js";
import { Episode, Episodes } from "./views/episodes.js";
import { Health } from "./views/health.js";
import { Import } from "./views/import.js";
import { Lessons } from "./views/lessons.js";
import { Memories } from "./views/memories.js";
import { Memory } from "./views/memory.js";
import { Pipeline } from "./views/pipeline.js";
import { Profile } from "./views/profile.js";
import { Recall } from "./views/recall.js";
import { Review } from "./views/review.js";

const VIEWS = new Map([
  ["profile", { title: "Profile", icon: icons.UserRound, page: Profile }],
  ["memories", { title: "Memories", icon: icons.Library, page: Memories, detail: Memory }],
  ["lessons", { title: "Lessons", icon: icons.Lightbulb, page: Lessons, detail: Memory }],
  ["recall", { title: "Recall lab", icon: icons.FlaskConical, page: Recall }],
  ["pipeline", { title: "Pipeline", icon: icons.Funnel, page: Pipeline }],
  ["review", { title: "Review", icon: icons.Scale, page: Review }],
  ["entities", { title: "Entities", icon: icons.Waypoints, page: Entities }],
  ["episodes", { title: "Episodes", icon: icons.History, page: Episodes, detail: Episode }],
  ["artifacts", { title: "Artifacts", icon: icons.FileDiff, page: Artifacts }],
  ["health", { title: "Health", icon: icons.Activity, page: Health }],
  ["import", { title: "Import", icon: icons.Upload, page: Import }],
]);

const Missing = () =>
  html`<${Header} title="Not found" /><${Empty} title="There is no such page">Choose a view from the menu.<//>`;

function Menu({ current }) {
  const reviews = useLoad(() => call("count_reviews"), [current]).data;
  // When the last job ends, this is what makes every view load again.
  const jobs = useLoad(() => call("count_jobs"), [current], ({ waiting }) => waiting > 0).data;
  const ref = useRef();
  useLayoutEffect(() => {
    ref.current.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [current]);
  return html`<nav class="menu" aria-label="Views" ref=${ref}>
    ${[...VIEWS].map(
      ([name, { title, icon }]) => html`<a href=${address(name)} aria-current=${name === current ? "page" : null}>
        <${Icon} of=${icon} />${title}
        ${name === "review" && reviews > 0 && html`<span class="badge">${number(reviews)}</span>`}
        ${name === "health" && jobs?.failed > 0 && html`<span class="badge bad" title=${count(jobs.failed, "failed job")}>${number(jobs.failed)}</span>`}
      </a>`,
    )}
  </nav>`;
}

function Guarded({ page, ...props }) {
  const [error] = useErrorBoundary((failure) => console.error(failure));
  return error ? html`<${Problem} error=${error} />` : html`<${page} ...${props} />`;
}

export function Shell() {
  const { view, id, query, entry } = route.use();
  const { title = "Not found", page = Missing, detail } = VIEWS.get(view) ?? {};
  const isDark = theme.use() === "dark";
  const main = useRef();
  const shown = JSON.stringify([view, detail && id]);
  useLayoutEffect(() => {
    document.title = `${title} · Winnowed`;
    main.current.focus({ preventScroll: true });
  }, [shown]);
  useLayoutEffect(() => void scrollTo(0, 0), [view, id]);
  useLayoutEffect(() => {
    const { top } = place();
    if (top) drawn().then(() => route.get().entry === entry && scrollTo(0, top));
  }, [entry]);
  return html`<div class="shell">
    <header class="side">
      <${Button} kind="skip" onClick=${() => main.current.focus()}>Skip to the content<//>
      <a class="brand" href=${address("profile")}><img src="/console/static/icon.svg" alt="" />Winnowed</a>
      ${scope() ? html`<${Menu} current=${view} />` : html`<div class="menu" />`}
      <div class="account">
        ${scope() && html`<${ScopeButton} />`}
        <${Button} icon=${isDark ? icons.Sun : icons.Moon} label=${isDark ? "Light theme" : "Dark theme"} onClick=${switchTheme} />
        <${Button} icon=${icons.LogOut} label="Sign out" onClick=${() => void signOut()} />
      </div>
    </header>
    <main ref=${main} tabindex="-1">
      <${Guarded} key=${shown} page=${scope() ? (id && detail) || page : Landing} id=${id} query=${query} />
    </main>
    <${Dialogs} /><${Notices} />
  </div>`;
}
