// The tiles, the charts and the table of projects. Each of their buttons sets a filter, or clears it again.
// Each part draws the calls that match all the filters but its own, so a button's number is what a press gives.
const MOST_ROWS = 10;
const MOST_COLUMNS = innerWidth < 480 ? 18 : 32;
const DAY = 864e5;

// Each unit names the period that a time falls in. The names sort as the times do.
const UNITS = {
  hour: { step: DAY / 24, of: (time) => `${localTime(time, 13)}:00` },
  day: { step: DAY, of: (time) => localTime(time, 10) },
  week: { step: 7 * DAY, of: (time) => localTime(monday(time), 10) },
  month: { step: 28 * DAY, of: (time) => localTime(time, 7) },
  year: { step: 365 * DAY, of: (time) => localTime(time, 4) },
};

const STATUSES = {
  flagged: { label: "flagged", holds: isFlagged },
  prompt: { label: "prompts", holds: isPrompt },
  repeat: { label: "repeats", holds: (call) => call.repeatOf !== null },
  passed: { label: "passed", holds: (call) => !isFlagged(call) },
};

// Where no call passed, all are flagged, and neither needs a filter.
const statuses = data.calls.every(isFlagged) ? ["prompt", "repeat"] : Object.keys(STATUSES);
const kinds = Object.keys(KINDS).filter((kind) => data.calls.some((call) => call.kind === kind));

function monday(time) {
  const date = new Date(time);
  return date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
}

function filterButton(name, value, properties, ...children) {
  const isChosen = filters[name] === value;
  const disabled = properties.disabled && !isChosen;
  return button({ ...properties, name, value, disabled, ariaPressed: isChosen, onclick: toggle }, ...children);
}

function drawTiles() {
  function tiles(name, values, labelOf) {
    const calls = matching(name);
    return values.map((value) => {
      const number = count(calls, (call) => TESTS[name](call, value));
      const properties = { className: `tile ${number ? value : ""}`, disabled: !number };
      return filterButton(name, value, properties, element("b", {}, figure(number)), labelOf(value));
    });
  }
  byId("tiles").replaceChildren(
    ...tiles("status", statuses, (status) => STATUSES[status].label),
    ...tiles("kind", kinds, (kind) => KINDS[kind]),
  );
}

// `parts` holds the size of each kind's part.
function bar(parts, side, most) {
  const node = element("span", { className: "bar" });
  node.style[side] = `${(100 * Object.values(parts).reduce((sum, size) => sum + size)) / most}%`;
  for (const [kind, size] of Object.entries(parts).filter(([, size]) => size)) {
    node.appendChild(element("i", { className: kind })).style.flex = size;
  }
  return node;
}

function drawDestinations() {
  const groups = grouped(matching("destination"), (call) => call.destinations);
  const all = [...groups].map(([path, group]) => ({
    path,
    calls: group.length,
    // A call that copies from one destination to another writes only the second.
    writes: count(group, (call) => call.written.includes(path)),
    isSecret: data.credentials.includes(path),
  }));
  const [first, second] = ["write", "delete"].includes(filters.kind) ? ["writes", "calls"] : ["calls", "writes"];
  all.sort((a, b) => b[first] - a[first] || b[second] - a[second] || (a.path < b.path ? -1 : 1));
  const most = all.reduce((most, { calls }) => Math.max(most, calls), 0);
  const credentials = () => badge("credentials", "credentials");
  const row = ({ path, calls, writes, isSecret }) =>
    filterButton(
      "destination",
      path,
      { className: "row" },
      element("span", { className: "path" }, ...wrappable(`${path} `), isSecret ? credentials() : ""),
      bar({ write: writes, read: calls - writes }, "width", most),
      element("b", {}, figure(calls)),
      element("span", {}, figure(writes)),
    );
  const leading = all.filter((each, rank) => rank < MOST_ROWS || each.isSecret || each.path === filters.destination);
  const rows = inBatches([...new Set([...leading, ...all])], row, leading.length);
  const note = element("small", {}, "No flagged call here names a known outside path.");
  byId("destinations").replaceChildren(...(rows.length ? [heads("", "", "Calls", "Writes"), ...rows] : [note]));
}

function drawTimeline() {
  const calls = matching("period").filter(isFlagged);
  const dated = calls.filter((call) => call.time).sort((a, b) => a.time - b.time);
  const [first, last] = [dated[0]?.time, dated.at(-1)?.time];
  const name = Object.keys(UNITS).find((each) => (last - first) / UNITS[each].step < MOST_COLUMNS) ?? "year";
  const unit = UNITS[name];
  const groups = grouped(dated, (call) => [unit.of(call.time)]);
  const periods = new Set(groups.keys());
  for (let time = first; time < last; time += unit.step / 2) periods.add(unit.of(time));
  const labels = [...periods].sort();
  const most = Math.max(...[...groups.values()].map((group) => group.length));
  const columns = labels.map((label) => {
    const group = groups.get(label) ?? [];
    const parts = kinds.map((kind) => [kind, count(group, (call) => call.kind === kind)]);
    const column = bar(Object.fromEntries(parts), "height", most);
    if (group.length) column.append(element("small", {}, group.length));
    const title = `${label}: ${counted(group.length, "call")}`;
    return filterButton("period", `${name} ${label}`, { title, disabled: !group.length }, column);
  });
  const undated = calls.length - dated.length;
  const notes = [dated.length && `by ${name}`, undated && `${counted(undated, "call")} with no time`];
  byId("period").textContent = notes.filter(Boolean).join("; ");
  byId("timeline").replaceChildren(...columns);
  byId("timeline").style.setProperty("--digits", String(most).length);
  const ends = new Set(labels.length ? [labels[0], labels.at(-1)] : []);
  byId("axis").replaceChildren(...[...ends].map((label) => element("span", {}, label)));
}

function drawProjects() {
  const groups = grouped(matching("root"), (call) => [call.root]);
  const isFiltered = activeFilters("root").length > 0;
  const projects = data.projects.filter(({ root }) => groups.has(root) || !isFiltered);
  const row = ({ root, allowed, calls }) => {
    const group = groups.get(root) ?? [];
    const numbers = [count(group, isPrompt), count(group, isFlagged), allowed, calls];
    return filterButton(
      "root",
      root,
      { className: "row", disabled: !group.length },
      element("span", { className: "path" }, ...wrappable(root)),
      ...numbers.map((number) => element("span", {}, figure(number))),
    );
  };
  const ofRun = isFiltered ? " (whole run)" : "";
  const chosenRank = projects.findIndex(({ root }) => root === filters.root);
  byId("projects").replaceChildren(
    heads("", "Prompts", "Flagged", `Allowed escapes${ofRun}`, `Calls${ofRun}`),
    ...inBatches(projects, row, Math.max(MOST_ROWS, chosenRank + 1)),
  );
}

const heads = (...texts) => element("small", { className: "row" }, ...texts.map((text) => element("span", {}, text)));
