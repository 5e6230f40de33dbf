// The filters. The controls, the charts and the list are all drawn from them, and the address keeps them,
// so a page that is reloaded, gone back to or passed on shows the same.
const form = byId("filters");
const SELECTS = ["root", "client", "tool", "status", "kind", "outcome"];
const CHIPS = ["destination", "period"];
const TESTS = {
  text: (call, text) => searchable(call).includes(soughtIn(text)),
  root: (call, root) => call.root === root,
  client: (call, client) => call.client === client,
  tool: (call, tool) => call.tool === tool,
  status: (call, status) => STATUSES[status]?.holds?.(call),
  kind: (call, kind) => call.kind === kind,
  outcome: (call, outcome) => call.outcome === outcome,
  destination: (call, path) => call.destinations.includes(path),
  period(call, period) {
    const [unit] = period.split(" ");
    return call.time && `${unit} ${UNITS[unit]?.of?.(call.time)}` === period;
  },
};
let filters = {};

const soughtIn = (text) => text.trim().toLowerCase();

function searchable(call) {
  const texts = () => [commandOf(call), call.problem, call.title, call.session, call.location, ...call.steps.flat()];
  return (call.searchable ??= texts().join("\n").toLowerCase());
}

const activeFilters = (except) => Object.entries(filters).filter(([name, value]) => value && name !== except);

function matching(except) {
  const active = activeFilters(except);
  return data.calls.filter((call) => active.every(([name, value]) => TESTS[name](call, value)));
}

function draw() {
  const isFiltered = activeFilters().length > 0;
  const calls = matching();
  for (const name of ["text", ...SELECTS]) form.elements[name].value = filters[name];
  const chip = (name) => button({ onclick: () => choose({ [name]: "" }) }, `${filters[name]} \u00d7`);
  byId("chips").replaceChildren(...CHIPS.filter((name) => filters[name]).map(chip));
  const hidesAll = isFiltered && !calls.length;
  byId("nothing").hidden = !hidesAll;
  byId("charts").hidden = byId("tiles").hidden = hidesAll;
  drawTiles();
  drawDestinations();
  drawTimeline();
  drawProjects();
  drawFindings(calls, soughtIn(filters.text), isFiltered);
}

function choose(changes) {
  Object.assign(filters, changes);
  draw();
  history.replaceState(null, "", `#${new URLSearchParams(activeFilters())}`);
}

// Handles a press on a tile, a bar or a row.
function toggle({ currentTarget: { name, value } }) {
  const isCleared = filters[name] === value;
  choose({ [name]: isCleared ? "" : value });
  // The button has been drawn anew, so its successor takes the focus.
  const successor = [...document.querySelectorAll(`button[name=${name}]`)].find((each) => each.value === value);
  successor?.focus({ preventScroll: true });
  if (!isCleared && successor?.closest("#charts")) byId("listing").scrollIntoView();
}

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  filters = Object.fromEntries(Object.keys(TESTS).map((name) => [name, saved.get(name) ?? ""]));
  draw();
}

function drawFixedParts() {
  for (const [term, text] of data.totals) byId("totals").append(element("dt", {}, term), element("dd", {}, text));
  const skipped = byId("skipped");
  skipped.hidden = !data.skipped.length;
  skipped.open = !data.calls.length;
  skipped.firstChild.textContent = "What was skipped, and so not checked";
  skipped.lastChild.append(...inBatches(data.skipped, (message) => element("li", {}, message), MOST_ROWS));
  byId("suggestions").append(...data.suggestions.map(suggestion));
  byId("report").className = data.calls.length ? "" : "empty";
  byId("nothing").querySelector("p").append(`They hide all ${counted(data.calls.length, "listed call")}.`);
  for (const kind of kinds) {
    byId("legend").append(element("span", {}, element("i", { className: kind }), KINDS[kind]));
  }
  for (const name of SELECTS) {
    form.elements[name].append(...optionsFor(name).map(([value, label]) => element("option", { value }, label)));
  }
}

function optionsFor(name) {
  if (name === "status") return statuses.map((status) => [status, STATUSES[status].label]);
  if (name === "kind") return kinds.map((kind) => [kind, KINDS[kind]]);
  return [...new Set(data.calls.map((call) => call[name]))].sort().map((value) => [value, value]);
}

function suggestion([heading, items]) {
  const parts = ([note, text]) => [element("small", {}, note), copyButton(text), element("pre", {}, text)];
  return element("section", {}, element("h2", {}, heading), ...items.flatMap(parts));
}

form.oninput = ({ target }) => choose({ [target.name]: target.value });
form.onsubmit = (event) => event.preventDefault();
form.onreset = (event) => {
  event.preventDefault();
  choose(Object.fromEntries(Object.keys(TESTS).map((name) => [name, ""])));
};
window.onhashchange = restore;
drawFixedParts();
restore();
