// Tells the server who is signed in and where the tab is: on load, on Back, when another tab signs in
// or out, and on each reconnection, since a server that restarted knows neither.
//
// The session is kept in this origin's storage: a cookie would be sent to every other port of the host.
// A link holds its secret after "#". It is traded once, and Streamlit, which resends state, never has it.

const STORED = "prosa.session";
const RETRY_MILLISECONDS = 2000;
const app = document.querySelector('[data-testid="stApp"]');
const banner = Object.assign(document.createElement("p"), { className: "prosa-banner", role: "alert" });

let send, words, arrival, told;
let deadLink = false;
let trading = false;
let away = false;
let unanswered = null;
let heldClick = null;

function report() {
  if (trading) return;
  arrival = Math.random().toString(36);
  const session = localStorage.getItem(STORED) ?? "";
  send("found", { arrival, session, dead_link: deadLink, address: location.search.slice(1) });
}

async function followLink() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("token");
  if (secret === null) return report();
  history.replaceState(history.state, "", location.pathname + location.search);
  trading = true;
  const headers = { "Prosa-Link": encodeURIComponent(secret), "Prosa-Session": localStorage.getItem(STORED) ?? "" };
  for (;;) {
    const response = await fetch("session", { method: "POST", headers }).catch(() => null);
    deadLink = response?.status === 401;
    if (response?.ok) localStorage.setItem(STORED, await response.text());
    if (response?.ok || deadLink) break;
    announce(words.away);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
  trading = false;
  announce(null);
  report();
}

function announce(text) {
  banner.textContent = text;
  text ? document.body.append(banner) : banner.remove();
}

function obey({ detail }) {
  // An order that crossed with a newer report is out of date.
  if (detail.arrival !== arrival) return;
  const [now, next] = [location.search, detail.address].map((query) => new URLSearchParams(query));
  const moved = told === arrival && detail.pages.some((name) => now.get(name) !== next.get(name));
  const url = location.pathname + (detail.address && `?${detail.address}`);
  history[moved ? "pushState" : "replaceState"](history.state, "", url);
  told = arrival;
  if (away && isConnected()) comeBack();
  if (detail.keep === null) return;
  localStorage.setItem(STORED, detail.keep);
  deadLink = false;
  report();
}

const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

function watchConnection() {
  if (isConnected()) return report();
  away = true;
  document.documentElement.classList.add("prosa-away");
  announce(words.away);
}

function comeBack() {
  away = false;
  document.documentElement.classList.remove("prosa-away");
  const lost = unanswered;
  announce(lost && words.lost);
  unanswered = null;
  if (lost?.question) dispatchEvent(new CustomEvent("prosa:retype", { detail: lost.question }));
  if (heldClick) clickAgain(heldClick);
  heldClick = null;
}

function clickAgain({ button, key }) {
  if (app.dataset.testScriptState !== "notRunning") return setTimeout(clickAgain, 50, { button, key });
  const drawn = button.isConnected ? button : key && document.querySelector(`.${CSS.escape(key)} button`);
  drawn ? drawn.click() : announce(words.lost);
}

// A connection that is cut looks open for a while, and what is sent on it is lost.
function noteAction(event) {
  const button = event.type === "click" && event.target.closest('[data-testid^="stBaseButton-"]:is([kind^=primary], [kind^=secondary], [kind^=tertiary])');
  const asks = event.type === "click" ? event.target.closest('[data-testid="stChatInputSubmitButton"]')
    : event.key === "Enter" && !event.shiftKey && event.target.matches('[data-testid="stChatInputTextArea"]');
  const question = asks && document.querySelector('[data-testid="stChatInputTextArea"]').value.trim();
  if (away && button) {
    // Until the server has drawn the page again, it does not know this button.
    event.stopPropagation();
    heldClick = { button, key: button.closest('[data-testid="stElementContainer"]')?.className.match(/st-key-\S+/)?.[0] };
  } else if (!away && (button || question)) {
    announce(null);
    unanswered = { question };
  }
}

export default function ({ data, setStateValue }) {
  const first = !send;
  [send, words] = [setStateValue, data];
  if (!first) return;
  addEventListener("prosa:told", obey);
  addEventListener("popstate", followLink);
  addEventListener("storage", ({ key }) => (key === STORED || key === null) && report());
  for (const type of ["click", "keydown"]) addEventListener(type, noteAction, true);
  new MutationObserver(watchConnection).observe(app, { attributeFilter: ["data-test-connection-state"] });
  new MutationObserver(() => away || (unanswered = null)).observe(app, { attributeFilter: ["data-test-script-state"] });
  // A panel outlives a restart of the server, but not a reload.
  const url = new URL(location);
  for (const name of ["panel", "of"]) url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
  followLink();
}
