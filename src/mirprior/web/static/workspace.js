// The server is stateless, so each history entry stores the submitted form, including its file.
// Back, Forward and Reload resubmit it.
import { parsePage, showPage } from "./page.js";

const FILE_FIELD = "file";
const MAX_PASTED_LENGTH = 900_000; // The server limits a form field to 1 MB.
let latestRequestId = 0;

export function enhanceWorkspace(root) {
  const form = root.querySelector("#workspace");
  if (!form) return;
  const { names, file } = form.elements;

  form.addEventListener("submit", (event) => {
    if (event.submitter?.hasAttribute("data-download")) return;
    event.preventDefault();
    submitForm(form, event.submitter);
  });
  form.addEventListener("change", (event) => {
    if (event.target.matches("[data-auto-submit] :is(select, [type=checkbox])")) form.requestSubmit();
  });
  form.addEventListener("click", (event) => {
    const button = event.target.closest("[data-target-field]");
    if (!button) return;
    form.elements[button.dataset.targetField].value = button.value;
    form.requestSubmit();
  });
  form.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

  // The most recent source replaces the other one, and resets the parse options.
  names.addEventListener("input", () => replaceSource(form, file));
  file.addEventListener("change", () => replaceSource(form, names));
}

function replaceSource(form, previousInput) {
  previousInput.value = "";
  for (const field of form.querySelectorAll("[data-source-option]")) field.value = field.options?.[0].value ?? "";
  if (form.elements.significant) form.elements.significant.checked = false;

  const { file, names } = form.elements;
  const isTooLong = names.value.length > MAX_PASTED_LENGTH;
  names.setCustomValidity(isTooLong ? "That is too much to paste. Choose it as a file." : "");
  const maxBytes = Number(file.dataset.maxBytes);
  const message = `An upload may have ${maxBytes / 1e6} MB. Use mirprior triage for a larger file.`;
  file.setCustomValidity(file.files[0]?.size > maxBytes ? message : "");
}

export function restoreWorkspace() {
  addEventListener("popstate", (event) => event.state?.fields && loadState(event.state));
  if (history.state?.fields) loadState(history.state);
}

async function submitForm(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const focusedId = document.activeElement.id;
  const areOptionsOpen = form.querySelector("[data-auto-submit][open]");
  const data = new FormData(form);
  const selectedFile = data.get(FILE_FIELD);
  data.delete(FILE_FIELD);
  form.inert = true;

  const state = { action, fields: [...data], file: null };
  try {
    if (selectedFile.name) state.file = { name: selectedFile.name, bytes: await selectedFile.arrayBuffer() };
  } catch {
    return showError(`${selectedFile.name} has changed or moved since it was chosen. Choose it again.`);
  }
  const isFirstSubmission = !history.state?.fields;
  if (isFirstSubmission) saveState("replaceState", { ...state, action: null }, location.href);
  const isNewEntry = isFirstSubmission || !history.state.action || button?.hasAttribute("data-push-history");
  const url = new URL(action, location.href);
  url.searchParams.set("disease", data.get("disease"));
  saveState(isNewEntry ? "pushState" : "replaceState", state, url);

  await loadState(state);
  if (isNewEntry) return scrollTo(0, 0);
  if (areOptionsOpen) document.getElementById("parse-options").open = true;
  document.getElementById(focusedId)?.focus({ preventScroll: true });
}

function saveState(method, state, url) {
  try {
    history[method](state, "", url);
  } catch {
    history[method](null, "", url); // Too large for this browser's history: Back then shows an empty form.
  }
}

// An entry with no `action` is the page from which the first form was submitted.
async function loadState({ action, fields, file }) {
  const requestId = ++latestRequestId;
  document.getElementById("workspace")?.setAttribute("inert", "");
  const upload = file && new File([file.bytes], file.name);
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  if (upload) body.append(FILE_FIELD, upload);

  const postOptions = { method: "POST", body, headers: { "X-Requested-With": "fetch" } };
  const response = await (action ? fetch(action, postOptions) : fetch(location.href)).catch(() => null);
  const page = response && parsePage(await response.text());
  if (requestId !== latestRequestId) return;
  if (!page?.getElementById("workspace")) return showError("The server did not respond. Is it still running?");
  showPage(page);

  const form = document.getElementById("workspace");
  if (form.elements.names.value) return;
  for (const name of ["disease", "names"]) form.elements[name].value = body.get(name);
  if (upload) {
    const transfer = new DataTransfer();
    transfer.items.add(upload);
    form.elements.file.files = transfer.files;
  }
}

function showError(message) {
  document.getElementById("workspace")?.removeAttribute("inert");
  document.querySelector(".alert")?.remove();
  const notice = Object.assign(document.createElement("p"), { className: "alert", role: "alert" });
  notice.textContent = message;
  document.querySelector("h1").after(notice);
  notice.scrollIntoView({ block: "nearest" });
}
