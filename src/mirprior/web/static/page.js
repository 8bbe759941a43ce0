// Replaces the banner on the evidence, and <main>, without navigation. The header is preserved, with any text in its search box.
const enhancers = [];

export function registerEnhancer(enhance) {
  enhancers.push(enhance);
  enhance(document);
}

export function parsePage(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

export function showPage(page) {
  const main = page.querySelector("main");
  document.title = page.title;
  document.querySelector(".evidence").replaceWith(page.querySelector(".evidence"));
  document.querySelector("main").replaceWith(main);
  for (const enhance of enhancers) enhance(main);
}
