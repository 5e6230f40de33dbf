"use strict";
// The page's scripts are joined in the order basics, charts, findings, page.
// Recorded text reaches the page only as text nodes and attribute values, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
// The severities, worst first, as the header counts them.
const KINDS = {
  credentials: "credentials",
  denied: "denied",
  delete: "deletes",
  write: "may write or run",
  read: "reads",
  unknown: "unknown",
};

const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const isFlagged = (call) => call.kind !== "passed";
const isPrompt = (call) => isFlagged(call) && call.repeatOf === null;
const commandOf = (call) => call.command.map(([text]) => text).join("");
const count = (items, holds) => items.filter(holds).length;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);
const badge = (text, className) => element("span", { className: `badge ${className}` }, text);
// Lets a long path wrap after a slash, and not within a name.
const wrappable = (path) => path.split(/(?<=\/)/).flatMap((name) => [name, element("wbr", {})]);

function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

function focus(node) {
  if (node.tabIndex < 0) node.tabIndex = -1; // A card takes the focus only once it has this attribute.
  node.focus();
}

// Gives the nodes for the first items, and a button that adds the next ones.
function inBatches(items, draw, size) {
  const rest = items.slice(size);
  const more = button({ className: "rest" }, `and ${figure(rest.length)} more`);
  more.onclick = () => {
    const added = inBatches(rest, draw, 200);
    more.replaceWith(...added);
    focus(added[0]);
  };
  return [...items.slice(0, size).map(draw), ...(rest.length ? [more] : [])];
}

function copyButton(text) {
  const node = button({ className: "copy" }, "Copy");
  node.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      node.textContent = "Copied";
    } catch {
      node.textContent = "Can't copy here";
    }
    setTimeout(() => (node.textContent = "Copy"), 2000);
  };
  return node;
}

function localTime(time, length) {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 6e4);
  return shifted.toISOString().slice(0, length).replace("T", " ");
}
