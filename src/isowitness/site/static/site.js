// Suggestions while typing, and the value under the pointer. Pages work without either.
"use strict";

const form = document.querySelector("form.search");
const input = form.elements.q;
const list = document.getElementById("suggestions");
let requestCount = 0;
let selectedIndex = -1;

function renderSuggestions(hits) {
  list.replaceChildren(...hits.map((hit, index) => {
    const option = Object.assign(document.createElement("a"), {
      href: hit.url, id: `suggestion-${index}`, role: "option", tabIndex: -1,
    });
    const detail = document.createElement("small");
    detail.textContent = [...new Set([hit.label, hit.matched, hit.id])].slice(1).join(" · ") || hit.kind;
    option.append(hit.label, detail);
    return option;
  }));
  list.hidden = !hits.length;
  input.ariaExpanded = !list.hidden;
  selectSuggestion(-1);
}

function selectSuggestion(index) {
  selectedIndex = Math.max(-1, Math.min(index, list.children.length - 1));
  [...list.children].forEach((option, optionIndex) => (option.ariaSelected = optionIndex === selectedIndex));
  input.setAttribute("aria-activedescendant", list.children[selectedIndex]?.id ?? "");
}

function closeSuggestions() {
  requestCount++;
  renderSuggestions([]);
}

input.addEventListener("input", async () => {
  const requestIndex = ++requestCount;
  selectSuggestion(-1);
  const hits = await fetch(`/suggest?${new URLSearchParams(new FormData(form))}`)
    .then((response) => (response.ok ? response.json() : []))
    .catch(() => []);
  if (requestIndex === requestCount) renderSuggestions(hits); // responses may arrive out of order
});

input.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown") selectSuggestion(selectedIndex + 1);
  else if (event.key === "ArrowUp") selectSuggestion(selectedIndex - 1);
  else if (event.key === "Escape") closeSuggestions();
  else if (event.key === "Enter" && selectedIndex >= 0) list.children[selectedIndex].click();
  else return;
  event.preventDefault();
});
input.addEventListener("blur", closeSuggestions);
list.addEventListener("mousedown", (event) => event.preventDefault()); // or blur would come first

const profiles = document.querySelector(".profiles");
const samples = profiles && JSON.parse(profiles.dataset.samples);
profiles?.addEventListener("pointermove", (event) => {
  const plot = event.target.closest("svg[data-values]");
  if (!plot) return;
  const { left, width } = plot.getBoundingClientRect();
  const index = Math.floor(((event.clientX - left) / width) * samples.length);
  if (!(index in samples)) return;
  const value = Number(plot.dataset.values.split(" ")[index]);
  const text = `${samples[index]}: ${value} ${profiles.dataset.unit}`.trim();
  document.querySelector("#expression output").textContent = profiles.title = text;
});
