// Fetches a file through a hidden frame, so that the browser streams it to disk and the page stays.
// A frame only finishes loading when it got a message in place of a file.

const started = new Set();

export default function ({ parentElement, data: { url, identity } }) {
  const notice = parentElement.querySelector("p");
  if (started.has(identity)) return;
  started.add(identity);
  notice.hidden = true;

  const frame = Object.assign(document.createElement("iframe"), { hidden: true, src: url });
  frame.onload = () => {
    notice.textContent = frame.contentDocument?.body.textContent;
    notice.hidden = !notice.textContent;
    frame.remove();
  };
  document.body.append(frame);
}
