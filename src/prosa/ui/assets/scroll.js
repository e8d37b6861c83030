// Keeps the latest question in view while its answer grows, until the reader takes over.
// Streamlit's own scrolling goes to the bottom, which pushes the words of a tall answer off the screen.

let latest = null;
let observer = null;

export default function ({ data: { key, opened } }) {
  if (key + opened === latest) return;
  latest = key + opened;
  observer?.disconnect();
  observer = new ResizeObserver(() => document.querySelector(`.st-key-${key}`)?.scrollIntoView());
  observer.observe(document.querySelector(".st-key-thread"));
}

for (const event of ["wheel", "touchmove", "pointerdown"]) {
  addEventListener(event, () => observer?.disconnect(), { passive: true });
}
