// Passes the server's orders to browser.js, and does what Streamlit leaves undone: focus, a counter, the sidebar.

const QUESTION = '[data-testid="stChatInputTextArea"]';
const narrow = matchMedia("(max-width: 767px)");
let opened, memoryLimit;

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

function focusQuestion(tries) {
  if (document.querySelector('[role="dialog"]') || document.activeElement.matches("input, textarea")) return;
  const box = document.querySelector(QUESTION);
  if (box) box.focus({ preventScroll: true });
  else if (tries) setTimeout(focusQuestion, 100, tries - 1);
}

export default function ({ data }) {
  document.documentElement.lang = data.language;
  memoryLimit = data.memory_limit;
  dispatchEvent(new CustomEvent("prosa:told", { detail: data }));
  // A phone would raise its keyboard over the page.
  if (data.opened && data.opened !== opened && !narrow.matches) focusQuestion(30);
  opened = data.opened;
}
