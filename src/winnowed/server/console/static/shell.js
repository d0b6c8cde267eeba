// The frame around every view.
import * as icons from "./vendor/lucide.js";
import { html, useErrorBoundary, useLayoutEffect, useRef } from "./vendor/preact.js";
import { call, chosenScope, scope, session, signOut } from "./lib/api.js";
import { number } from "./lib/format.js";
import { address, go, route } from "./lib/router.js";
import { switchTheme, theme } from "./lib/theme.js";
import { Button, Empty, Field, Header, Icon, Problem } from "./parts/basics.js";
import { ask, Dialogs } from "./parts/dialogs.js";
import { useLoad } from "./parts/loading.js";
import { Notices, reportFailure } from "./parts/notices.js";
import { Artifacts } from "./views/artifacts.js";
import { Entities } from "./views/entities.js";
import { Episode, Episodes } from "./views/episodes.js";
import { Health } from "./views/health.js";
import { Import } from "./views/import.js";
import { Memories } from "./views/memories.js";
import { Memory } from "./views/memory.js";
import { Pipeline } from "./views/pipeline.js";
import { Profile } from "./views/profile.js";
import { Recall } from "./views/recall.js";
import { Review } from "./views/review.js";

const VIEWS = new Map([
  ["profile", { title: "Profile", icon: icons.UserRound, page: Profile }],
  ["memories", { title: "Memories", icon: icons.Library, page: Memories, detail: Memory }],
  ["recall", { title: "Recall lab", icon: icons.FlaskConical, page: Recall }],
  ["pipeline", { title: "Pipeline", icon: icons.Funnel, page: Pipeline }],
  ["review", { title: "Review", icon: icons.Scale, page: Review }],
  ["entities", { title: "Entities", icon: icons.Waypoints, page: Entities }],
  ["episodes", { title: "Episodes", icon: icons.History, page: Episodes, detail: Episode }],
  ["artifacts", { title: "Artifacts", icon: icons.FileDiff, page: Artifacts }],
  ["health", { title: "Health", icon: icons.Activity, page: Health }],
  ["import", { title: "Import", icon: icons.Upload, page: Import }],
]);
const SCOPE_FIELDS = { user_id: "User", space: "Shared space, instead of a user", agent_id: "Agent", project: "Project" };

const Missing = () =>
  html`<${Header} title="Not found" /><${Empty} title="There is no such page">Choose a view from the menu.<//>`;

function scopeName() {
  const { user_id, space, agent_id, project } = scope();
  const owner = space ? `Space ${space}` : (user_id ?? session.get().grant.user_id ?? "default");
  return [owner, agent_id, project].filter(Boolean).join(" · ");
}

const chooseScope = () =>
  ask({
    title: "Whose memory?",
    body: Object.entries(SCOPE_FIELDS).map(
      ([name, label]) => html`<${Field} label=${label} name=${name} defaultValue=${scope()[name] ?? ""} />`,
    ),
    confirm: "Show",
    async submit(fields) {
      await call("count_reviews", {}, fields); // Refused, if the key does not reach it.
      go(address(route.get().view));
      chosenScope.set(fields);
    },
  });

function Menu({ current }) {
  const waiting = useLoad(() => call("count_reviews"), [scope(), current]).data;
  const ref = useRef();
  useLayoutEffect(() => {
    ref.current.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [current]);
  return html`<nav class="menu" aria-label="Views" ref=${ref}>
    ${[...VIEWS].map(
      ([name, { title, icon }]) => html`<a href=${address(name)} aria-current=${name === current ? "page" : null}>
        <${Icon} of=${icon} />${title}
        ${name === "review" && waiting > 0 && html`<span class="badge">${number(waiting)}</span>`}
      </a>`,
    )}
  </nav>`;
}

function Guarded({ page, ...props }) {
  const [error] = useErrorBoundary((failure) => console.error(failure));
  return error ? html`<${Problem} error=${error} />` : html`<${page} ...${props} />`;
}

export function Shell() {
  const { view, id, query } = route.use();
  const { title = "Not found", page = Missing, detail } = VIEWS.get(view) ?? {};
  const isDark = theme.use() === "dark";
  const main = useRef();
  chosenScope.use();
  const place = JSON.stringify([view, detail && id, scope()]);
  useLayoutEffect(() => {
    document.title = `${title} · Winnowed`;
    main.current.focus({ preventScroll: true });
  }, [place]);
  useLayoutEffect(() => void scrollTo(0, 0), [place, id]);
  return html`<div class="shell">
    <header class="side">
      <${Button} kind="skip" onClick=${() => main.current.focus()}>Skip to the content<//>
      <a class="brand" href=${address("profile")}><img src="/console/static/icon.svg" alt="" />Winnowed</a>
      <${Menu} current=${view} />
      <div class="account">
        <${Button} icon=${icons.UserRound} kind="scope" title="Choose whose memory to show" onClick=${chooseScope}><span>${scopeName()}</span><//>
        <${Button} icon=${isDark ? icons.Sun : icons.Moon} label=${isDark ? "Light theme" : "Dark theme"} onClick=${switchTheme} />
        <${Button} icon=${icons.LogOut} label="Sign out" onClick=${() => signOut().catch(reportFailure)} />
      </div>
    </header>
    <main ref=${main} tabindex="-1">
      <${Guarded} key=${place} page=${(id && detail) || page} id=${id} query=${query} />
    </main>
    <${Dialogs} /><${Notices} />
  </div>`;
}
