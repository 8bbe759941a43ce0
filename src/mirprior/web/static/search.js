// Autocompletion for each input[data-suggest]. The forms work without it.
export function addSuggestions(root) {
  root.querySelectorAll("input[data-suggest]").forEach(attachAutocomplete);
}

function attachAutocomplete(input) {
  const list = document.createElement("ul");
  Object.assign(list, { id: `${input.id}-options`, className: "options", role: "listbox", hidden: true });
  list.ariaLabel = "Suggestions";
  input.after(list);
  Object.assign(input, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  let activeIndex = -1;
  let debounceTimer;

  const highlightOption = (index) => {
    activeIndex = index;
    [...list.children].forEach((item, optionIndex) => (item.ariaSelected = String(optionIndex === activeIndex)));
    input.setAttribute("aria-activedescendant", list.children[activeIndex]?.id ?? "");
  };
  const showOptions = (rows) => {
    list.replaceChildren(...rows.map(createOption));
    list.hidden = !rows.length;
    input.ariaExpanded = String(rows.length > 0);
    highlightOption(-1);
  };
  const selectOption = (item) => {
    input.value = item.dataset.name;
    showOptions([]);
    if (input.dataset.suggest === "any") input.form.requestSubmit();
  };
  function createOption(row, optionIndex) {
    const item = Object.assign(document.createElement("li"), { id: `${list.id}-${optionIndex}`, role: "option" });
    const detail = document.createElement("small");
    detail.textContent = `${row.kind === "mirna" ? "miRNA" : "disease"}, ${row.known_links} known links`;
    item.dataset.name = row.name;
    item.append(row.name, " ", detail);
    item.addEventListener("mousedown", () => selectOption(item));
    return item;
  }

  input.addEventListener("input", () => {
    highlightOption(-1); // The highlighted option is for the previous text.
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(async () => {
      const text = input.value;
      const response = text.trim().length > 1 && (await fetch(`/api/search?q=${encodeURIComponent(text)}`));
      const rows = response.ok ? await response.json() : [];
      if (text !== input.value || document.activeElement !== input) return;
      showOptions(rows.filter((row) => ["any", row.kind].includes(input.dataset.suggest)));
    }, 100);
  });
  input.addEventListener("keydown", (event) => {
    const { length } = list.children;
    if (event.key === "ArrowDown" && length) highlightOption((activeIndex + 1) % length);
    else if (event.key === "ArrowUp" && length) highlightOption((Math.max(activeIndex, 0) + length - 1) % length);
    else if (event.key === "Enter" && activeIndex >= 0) selectOption(list.children[activeIndex]);
    else if (event.key === "Escape") showOptions([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => showOptions([]));
}
