// Polls in the background while a task is pending. A reload would clear the search box.
import { parsePage, showPage } from "./page.js";

const POLL_INTERVAL_MS = 1000;
const NOTICE_DELAY_MS = 2000;
const PAGES_WITH_BIOLOGY = ["/pair", "/mirna", "/shortlist"];

// A page with biology may have to download its sources first. Until it loads, the browser shows the referring page.
export function addSlowPageNotice() {
  let timer;
  function clearNotice() {
    clearTimeout(timer);
    document.getElementById("slow-page-notice")?.remove();
  }
  addEventListener("pagehide", clearNotice);
  addEventListener("click", (event) => {
    clearNotice();
    const hasModifierKey = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (hasModifierKey || !PAGES_WITH_BIOLOGY.includes(event.target.closest("a")?.pathname)) return;
    const notice = Object.assign(document.createElement("p"), { className: "alert", role: "status" });
    notice.id = "slow-page-notice";
    notice.textContent = "Still working. A first visit downloads and reads the biology sources, which is needed once.";
    timer = setTimeout(() => document.querySelector("main").append(notice), NOTICE_DELAY_MS);
  });
}

export function pollForResult(root) {
  const notice = root.querySelector("[data-pending]");
  if (!notice) return;

  async function pollServer() {
    const response = await fetch(location.href).catch(() => null);
    if (!notice.isConnected) return;
    if (!response) {
      notice.textContent = "The server has stopped. Start it again, and reload this page.";
      return;
    }
    const page = parsePage(await response.text());
    const nextNotice = page.querySelector("[data-pending]");
    if (nextNotice && page.title === document.title) {
      notice.querySelector("p").replaceWith(nextNotice.querySelector("p"));
      setTimeout(pollServer, POLL_INTERVAL_MS);
    } else {
      showPage(page);
    }
  }
  setTimeout(pollServer, POLL_INTERVAL_MS);
}
