// A sortable table. Values arrive as finished text and are only ever set as textContent.

const ROWS_PER_BATCH = 100;

function element(name, parent, text) {
  const child = parent.appendChild(document.createElement(name));
  if (text !== undefined) child.textContent = text;
  return child;
}

export default function ({ parentElement, setStateValue, data: { identity, columns, short, sorting, order: asked } }) {
  const frame = parentElement.querySelector(".frame");
  frame.classList.toggle("short", short);
  // A rerun of the page must not undo the reader's sorting and scrolling.
  if (frame.dataset.identity === identity) return;
  frame.dataset.identity = identity;
  frame.replaceChildren();

  const table = element("table", frame);
  const header = element("tr", element("thead", table));
  const body = element("tbody", table);
  const original = Array.from(columns[0]?.cells ?? [], (_, row) => row);
  let order = original;

  function addRows() {
    const shown = body.rows.length;
    for (const row of order.slice(shown, shown + ROWS_PER_BATCH)) {
      const line = element("tr", body);
      for (const { cells, quantity } of columns) {
        const cell = element("td", line);
        element("div", cell, cells[row] ?? "—");
        cell.classList.toggle("quantity", quantity);
        cell.classList.toggle("missing", cells[row] === null);
      }
    }
  }

  function sortBy(heading, { ranks }) {
    const direction = { ascending: "descending", descending: null, null: "ascending" }[heading.ariaSort];
    for (const other of header.cells) other.ariaSort = null;
    heading.ariaSort = direction;
    setStateValue("order", direction && { sort: heading.cellIndex, descending: direction === "descending" });
    if (sorting === "server") return;
    const sign = direction === "ascending" ? 1 : -1;
    const missingLast = (a, b) => (ranks[a] === null) - (ranks[b] === null);
    order = direction ? [...original].sort((a, b) => missingLast(a, b) || sign * (ranks[a] - ranks[b])) : original;
    body.replaceChildren();
    frame.scrollTop = 0;
    addRows();
  }

  for (const column of columns) {
    const heading = element("th", header);
    heading.scope = "col";
    heading.classList.toggle("quantity", column.quantity);
    if (asked?.sort === heading.cellIndex) heading.ariaSort = asked.descending ? "descending" : "ascending";
    const button = element("button", heading, column.name);
    button.disabled = sorting === "none";
    button.onclick = () => sortBy(heading, column);
  }
  frame.onscroll = () => {
    if (frame.scrollHeight - frame.scrollTop < 4 * frame.clientHeight) addRows();
  };
  addRows();
}
