// Progressive enhancement. Every page is rendered by the server, and is usable without JavaScript.
import { registerEnhancer } from "./page.js";
import { addSuggestions } from "./search.js";
import { enhanceTriage } from "./triage.js";
import { addSlowPageNotice, pollForResult } from "./pending.js";
import { enhanceWorkspace, restoreWorkspace } from "./workspace.js";

[addSuggestions, pollForResult, enhanceWorkspace, enhanceTriage].forEach(registerEnhancer);
restoreWorkspace();
addSlowPageNotice();

// The back/forward cache restores the controls with their last values, which describe the next page.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelector("form[data-reset-on-restore]")?.reset();
});
