// Converts a triage's table to a Tabulator, which renders only the visible rows, and links it to the volcano plot.
// The server filters and sorts, so that the screen, the downloads and the command always agree.
const MIN_TEXT_WIDTH = 80;
const EXTRA_COLUMN_WIDTH = 4; // For rounding, and for the border of the frozen column.

export function enhanceTriage(root) {
  const staticTable = root.querySelector("#triage");
  if (!staticTable || !window.Tabulator) return;
  const rows = [...staticTable.querySelectorAll("tbody tr")].map((row) => ({
    id: Number(row.id.replace("row-", "")),
    ...[...row.cells].map((cell) => cell.innerHTML),
  }));
  const columns = [...staticTable.querySelectorAll("th")].map(defineColumn);
  const { id, ariaLabel } = staticTable;
  const container = Object.assign(document.createElement("div"), { id, ariaLabel });
  staticTable.replaceWith(container);

  const table = new Tabulator(container, {
    data: rows,
    columns,
    layout: "fitColumns",
    maxHeight: rows.length > 15 ? Math.max(0.7 * innerHeight, 380) : false,
    columnDefaults: { formatter: "html", headerSort: false },
    renderVerticalBuffer: 2 * innerHeight, // Rows differ in height, so a smaller buffer leaves a gap after a jump.
    autoResize: false, // It would also redraw from the top on coming into view, and so undo a jump to a row.
    selectableRows: "highlight",
  });
  table.on("tableBuilt", () => {
    container.querySelector(".tabulator-tableholder").role = "rowgroup";
    container.querySelector(".tabulator-table").role = "presentation";
    container.querySelector(".tabulator-header-contents").role = "presentation";
    redrawOnResize(table);
    linkToPlot(table, root.querySelector("#volcano"));
    if (history.state?.row !== undefined) scrollToRow(table, history.state.row);
  });
  table.on("rowClick", (event, row) => {
    selectRow(table, row.getIndex());
    if (event.target.closest("a")) history.replaceState({ ...history.state, row: row.getIndex() }, "");
  });
}

// Tabulator would fit a column to the first rows alone, and clip later ones. The static table is fitted to all.
function defineColumn(header, index) {
  const align = header.classList.contains("number") ? "right" : "left";
  const definition = { title: header.innerHTML, field: String(index), hozAlign: align, headerHozAlign: align };
  if (!header.nextElementSibling) {
    return { ...definition, minWidth: MIN_TEXT_WIDTH, cssClass: "wraps", variableHeight: true, headerWordWrap: true };
  }
  return { ...definition, width: header.offsetWidth + EXTRA_COLUMN_WIDTH, frozen: !index };
}

function redrawOnResize(table) {
  let width = table.element.offsetWidth;
  new ResizeObserver(() => {
    if (!table.element.isConnected || table.element.offsetWidth === width) return;
    width = table.element.offsetWidth;
    requestAnimationFrame(() => table.redraw());
  }).observe(table.element);
}

function selectRow(table, rowIndex) {
  table.deselectRow();
  table.selectRow(rowIndex);
}

// Tabulator only estimates a row's offset, so scrollIntoView corrects it.
async function scrollToRow(table, rowIndex) {
  selectRow(table, rowIndex);
  await table.scrollToRow(rowIndex, "center", false);
  table.getRow(rowIndex).getElement().scrollIntoView({ block: "nearest" });
}

function linkToPlot(table, plot) {
  if (!plot) return;
  const marker = plot.querySelector("#marker");
  plot.addEventListener("click", (event) => {
    if (!event.target.dataset.row) return;
    scrollToRow(table, Number(event.target.dataset.row));
    table.element.scrollIntoView({ block: "nearest" });
  });
  table.on("rowSelected", (row) => {
    const point = plot.querySelector(`[data-row="${row.getIndex()}"]`);
    marker.setAttribute("visibility", point ? "visible" : "hidden");
    if (!point) return;
    const box = point.getBBox();
    const x = box.x + box.width / 2;
    marker.setAttribute("transform", `translate(${x} ${box.y + box.height / 2})`);
    const label = marker.querySelector("text");
    label.textContent = point.textContent;
    label.setAttribute("x", clampToPlot(label, x) - x);
  });
}

function clampToPlot(label, x) {
  const halfWidth = label.getComputedTextLength() / 2;
  const viewBox = label.ownerSVGElement.viewBox.baseVal;
  return Math.min(Math.max(x, viewBox.x + halfWidth), viewBox.x + viewBox.width - halfWidth);
}
