// The list: a card for each prompt, by project and session, with its repeats folded under it.
const PAGE = 200;
const EDGE_LENGTH = 200;
const EDGE_LINES = 3;

// Cuts a stretch of a command into its start, a middle that can be left out, and its end.
function split(text) {
  const start = text.slice(0, EDGE_LENGTH).split("\n").slice(0, EDGE_LINES).join("\n");
  const end = text.slice(-EDGE_LENGTH).split("\n").slice(-EDGE_LINES).join("\n");
  const middle = text.slice(start.length, -end.length || undefined);
  return middle.length > EDGE_LENGTH / 2 ? [start, middle, end] : [text, "", ""];
}

function stretch([text, mark], sought) {
  const [start, middle, end] = split(text);
  const node = element(mark ? "mark" : "span", { className: mark }, text);
  const holds = (part) => part.toLowerCase().includes(sought);
  const hidesMatch = sought && holds(text) && !holds(start) && !holds(end);
  if (middle && !hidesMatch) {
    const label = `show ${counted(middle.length, "more character")}`;
    node.replaceChildren(start, button({ className: "expand", onclick: () => node.replaceChildren(text) }, label), end);
  }
  return node;
}

function card(call, sought, tag) {
  const steps = call.steps.map(([mark, text, result]) =>
    element("li", {}, element("code", { className: mark }, text), ` ${result}`),
  );
  const notes = [
    call.time && localTime(call.time, 16),
    `policy: ${call.decision}`,
    call.subagent && `subagent ${call.subagent}`,
    call.location,
  ];
  return element(
    tag,
    { className: `card ${call.kind}` },
    copyButton(commandOf(call)),
    badge(KINDS[call.kind] ?? call.kind, ""),
    call.decision === "deny" && call.kind !== "denied" ? badge("denied", "denied") : "",
    badge(call.tool, "quiet"),
    call.repeatOf === null ? "" : badge("repeat", "quiet"),
    call.accepted ? badge("in the baseline", "quiet") : "",
    badge(call.outcome, "quiet"),
    element("b", {}, call.problem),
    element("pre", {}, ...call.command.map((each) => stretch(each, sought))),
    element("ol", { className: "steps" }, ...steps),
    element("div", { className: "meta" }, notes.filter(Boolean).join(" \u00b7 ")),
  );
}

function fold(repeats, sought) {
  const summary = element("summary", {}, `${counted(repeats.length, "repeat")} that a yes to this covers`);
  const node = element("details", { className: "repeats" }, summary);
  const fill = () => node.append(...inBatches(repeats, (call) => card(call, sought, "div"), 20));
  node.addEventListener("toggle", fill, { once: true });
  return node;
}

// Gives each card's call with its repeats, in the order of the table of projects.
// A repeat gets a card of its own if its prompt doesn't match, or is in another project.
function entries(inProject) {
  return data.projects.flatMap(({ root }) => {
    const calls = inProject.get(root) ?? [];
    const numbers = new Set(calls.map((call) => call.number));
    const repeats = grouped(calls, (call) => (numbers.has(call.repeatOf) ? [call.repeatOf] : []));
    const leading = calls.filter((call) => !numbers.has(call.repeatOf));
    const bySession = [...grouped(leading, (call) => [call.session]).values()].flat();
    return bySession.map((call) => [call, repeats.get(call.number) ?? []]);
  });
}

function headings(call, previous, inProject) {
  const session = element("h4", {}, `${call.title || "Untitled session"} `, element("small", {}, call.session));
  if (call.root === previous?.root) return call.session === previous.session ? [] : [session];
  const calls = inProject.get(call.root);
  const numbers = `${counted(count(calls, isPrompt), "prompt")}, ${figure(count(calls, isFlagged))} flagged`;
  return [element("hgroup", {}, element("h3", {}, ...wrappable(call.root)), element("small", {}, numbers)), session];
}

function drawFindings(calls, sought, isFiltered) {
  const inProject = grouped(calls, (call) => [call.root]);
  const all = entries(inProject);
  const total = isFiltered
    ? `${counted(calls.length, "matching call")} (${figure(data.calls.length)} without filters)`
    : counted(calls.length, "call");
  let [drawn, shown] = [0, 0];
  // Each press only adds, so the tenth is as quick as the first.
  function addPage() {
    const page = document.createDocumentFragment();
    for (const [call, repeats] of all.slice(drawn, drawn + PAGE)) {
      const article = card(call, sought, "article");
      if (repeats.length) article.append(fold(repeats, sought));
      page.append(...headings(call, all[drawn - 1]?.[0], inProject), article);
      drawn += 1;
      shown += 1 + repeats.length;
    }
    const first = page.querySelector("article");
    byId("findings").append(page);
    byId("more").hidden = drawn === all.length;
    byId("shown").textContent = `Showing ${figure(shown)} of ${total}`;
    return first;
  }
  byId("findings").replaceChildren();
  byId("more").onclick = () => focus(addPage());
  addPage();
}
