// Keeps the session in this origin's storage: a cookie would be sent to every other port of the host.
// A signed-in link holds its secret after "#", a part of the address that no request carries.

let linked = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
if (linked) history.replaceState(history.state, "", location.pathname + location.search);
let saved = null;

export default function ({ data: { known, session, language }, setStateValue }) {
  document.documentElement.lang = language;
  window.onhashchange = () => location.hash.startsWith("#token=") && location.reload();

  // Only a change is written, so that an idle tab cannot undo a sign-in made in another.
  if (session !== null && session !== saved) localStorage.setItem("prosa.session", (saved = session));
  if (known) linked = "";
  else setStateValue("found", { linked, session: localStorage.getItem("prosa.session") ?? "" });
}
