import { html, render, useLayoutEffect, useState } from "./vendor/preact.js";
import { resume, session, signIn } from "./lib/api.js";
import { address, go, route } from "./lib/router.js";
import { Shell } from "./shell.js";
import { SignIn } from "./views/sign-in.js";

function Console() {
  const [error, setError] = useState();
  const { view, query } = route.use();
  const code = view === "sign-in" && query.code;
  const known = session.use();
  useLayoutEffect(() => {
    if (code) {
      setError();
      go(address("profile"), { replace: true });
      signIn({ code }).catch((refusal) => resume().finally(() => setError(refusal)));
    }
  }, [code]);
  useLayoutEffect(() => void (code || resume().catch(setError)), []);
  if (known?.grant) return html`<${Shell} />`;
  return (known || error) && html`<${SignIn} local=${known?.local} refusal=${error} />`;
}

render(html`<${Console} />`, document.getElementById("console"));
