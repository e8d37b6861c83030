// Passes the server's orders to browser.js, and does what Streamlit leaves undone: focus, a counter, the sidebar.

const QUESTION = '[data-testid="stChatInputTextArea"]';
const narrow = matchMedia("(max-width: 767px)");
const FIRST_FIELD = ".st-key-panel :is(textarea, input[type=text], input[type=search]):not([role=combobox])";
let scene, focusing, memoryLimit;

addEventListener("click", ({ target }) => {
  // On a phone the sidebar covers the page that it has just opened.
  const leads = target.closest('[data-testid="stSidebar"] [data-testid^="stBaseButton-"]:not([kind^=header])');
  if (leads && narrow.matches && !target.closest(".st-key-more")) {
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  }
});

for (const type of ["focusin", "input"]) {
  addEventListener(type, ({ target }) => {
    const field = target.closest?.('[class*="st-key-memory_"]');
    if (!field || !target.matches("textarea")) return;
    const count = [...target.value].length;
    field.dataset.count = `${count} / ${memoryLimit}`;
    field.toggleAttribute("data-over", count > memoryLimit);
  });
}

addEventListener("prosa:retype", ({ detail }) => {
  const box = document.querySelector(QUESTION);
  if (!box || box.value) return;
  box.focus();
  document.execCommand("insertText", false, detail);
});

/** Streamlit draws a field some time after it was told to, and leaves the focus wherever it was. */
function focusWhenDrawn(selector, tries = 30) {
  clearTimeout(focusing);
  if (document.activeElement.matches("input, textarea")) return;
  const field = document.querySelector(selector);
  if (field && !field.closest("[inert]")) field.focus({ preventScroll: true });
  if (tries && document.activeElement !== field) focusing = setTimeout(focusWhenDrawn, 100, selector, tries - 1);
}

export default function ({ data }) {
  document.documentElement.lang = data.language;
  memoryLimit = data.memory_limit;
  dispatchEvent(new CustomEvent("prosa:told", { detail: data }));
  // A phone would raise its keyboard over the page.
  if (data.scene !== scene && !narrow.matches) {
    focusWhenDrawn(new URLSearchParams(data.address).has("panel") ? FIRST_FIELD : QUESTION);
  }
  scene = data.scene;
}
