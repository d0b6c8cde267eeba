import { html, render, useLayoutEffect, useState } from "./vendor/preact.js";
import { resume, session, signIn } from "./lib/api.js";
import { address, go, route } from "./lib/router.js";
import { visit } from "./lib/visit.js";
import { Shell } from "./shell.js";
import { SignIn } from "./views/sign-in.js";

function Console() {
  const [error, setError] = useState();
  const { view, query } = route.use();
  const code = view === "sign-in" && query.code;
  const [known, current] = [session.use(), visit.use()];
  useLayoutEffect(() => {
    if (code) {
      go(address("profile"), { replace: true });
      signIn({ code }).catch((refusal) => resume().finally(() => setError(refusal)));
    }
  }, [code]);
  useLayoutEffect(() => void (code || resume().catch(setError)), []);
  useLayoutEffect(() => void (current && setError()), [current]);
  if (current) return html`<${Shell} key=${current.id} />`;
  return (known || error) && html`<${SignIn} local=${known?.local} refusal=${error ?? known?.error} />`;
}

render(html`<${Console} />`, document.getElementById("console"));
