// Pointing at the cells of a sheet writes their address into the field "Cells".
const cellsField = document.querySelector("input[type=text][name=cells]");
const placeOf = (cell) => ({ row: Number(cell.parentElement.dataset.row), column: cell.cellIndex });
const cellAt = ({ target }) => target.closest?.("[data-sheet] tr[data-row] > *");
let first = null;
let isDragging = false;

function select(from, to) {
  const [top, bottom] = [from.row, to.row].sort((a, b) => a - b);
  const [left, right] = [from.column, to.column].sort((a, b) => a - b);
  const letters = all("[data-sheet] thead th").map((header) => header.textContent);
  const corners = left ? [letters[left] + top, letters[right] + bottom] : [top, bottom];
  cellsField.value = [...new Set(corners)].join(":");
  for (const cell of all("[data-sheet] td")) {
    const { row, column } = placeOf(cell);
    const isAcross = !left || (left <= column && column <= right);
    cell.classList.toggle("chosen", isAcross && top <= row && row <= bottom);
  }
}

addEventListener("pointerdown", (event) => {
  const cell = cellAt(event);
  if (!cell || event.target.closest("a")) return;
  first = event.shiftKey && first ? first : placeOf(cell);
  isDragging = true;
  select(first, placeOf(cell));
});
addEventListener("pointerover", (event) => isDragging && cellAt(event) && select(first, placeOf(cellAt(event))));
for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => (isDragging = false));

const sought = document.querySelector("tr.sought");
sought?.closest(".scroll").scrollTo(0, sought.offsetTop - 100);

// On the first screen, the sheet is coloured anew for the results that are ticked.
for (const form of all("[data-looks]")) {
  const ticked = () => String(new URLSearchParams([...new FormData(form), ["look", ""]]));
  let pause;
  async function colour() {
    const asked = ticked();
    const page = await fetched(form.action, { method: "POST", body: new URLSearchParams(asked) });
    const sheet = new DOMParser().parseFromString(page, "text/html").getElementById("looked-at");
    if (sheet && asked === ticked()) document.getElementById("looked-at").replaceWith(sheet);
  }
  form.addEventListener("change", ({ target }) => {
    clearTimeout(pause);
    const isPointing = target.name === "target" && cellsField?.value;
    if (["target", "tab", "sheet"].includes(target.name) && !isPointing) pause = setTimeout(colour, 500);
  });
}
