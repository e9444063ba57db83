"use strict";
// Users' text reaches the page only as text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const emphasised = (pieces, tag) => pieces.map((piece, i) => (i % 2 ? element(tag, piece) : piece));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const sign = (was ? was === "descending" : !numeric) ? 1 : -1;
    const body = heading.closest("table").tBodies[0];
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const number = (row) => parseFloat(row.cells[heading.cellIndex].firstChild.data);
    const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
    body.append(...[...body.rows].sort(numeric ? byNumber : (a, b) => sign * text(a).localeCompare(text(b))));
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}

function card(model) {
  const facts = [`${percent(model.tagged)} tagged`];
  if (model.size) facts.push(`corrected size ${percent(model.size[0])} (${percent(model.size[1])} to ${percent(model.size[2])})`);
  for (const part of ["precision", "recall"]) if (part in model) facts.push(`${part} ${percent(model[part])}`);
  const made = element("article", element("h3", model.name), element("p", ...emphasised(model.words, "b")));
  made.appendChild(element("p", facts.join(" · "))).className = "caption";
  for (const [kind, title] of [["typical", "Typical comments"], ["wrongly_tagged", "Tagged, but not labelled so"], ["missed", "Labelled so, but missed"]]) {
    const items = (model[kind] || []).map((quote) =>
      element("li", ...emphasised(quote.pieces, "mark"), element("small", quote.labels ? ` [${quote.labels.join(", ")}]` : "")));
    if (items.length) made.append(element("h4", title), element("ul", ...items));
  }
  return made;
}

const datasets = JSON.parse(document.getElementById("data").textContent);
const [datasetChoice, topicChoice] = ["dataset", "topic"].map((id) => document.getElementById(id));
const offer = (choice, items) => choice.replaceChildren(...items.map((item) => new Option(item.name)));

function showTopic() {
  const topic = datasets[datasetChoice.selectedIndex].topics[topicChoice.selectedIndex];
  document.getElementById("seeds").textContent = topic.seeds.length ? `Seeds: ${topic.seeds.join(", ")}` : "No seeds.";
  document.getElementById("cards").replaceChildren(...topic.models.map(card));
}

function showDataset() {
  offer(topicChoice, datasets[datasetChoice.selectedIndex].topics);
  showTopic();
}

if (datasets.length) {
  offer(datasetChoice, datasets);
  datasetChoice.addEventListener("change", showDataset);
  topicChoice.addEventListener("change", showTopic);
  showDataset();
}
