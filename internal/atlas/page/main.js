// Draws the page for the state, and listens to the user.

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
/** What the panel last showed. It keeps its scroll position while that stays the same. */
let panelSubject = "";

function render() {
  const focus = /** @type {HTMLElement | null} */ (document.activeElement);
  const results = searchFor(state.q);
  renderControls(results);
  if (state.view === "map") renderBoard(results);
  for (const cell of all(".cell")) cell.classList.toggle("chosen", cell.dataset.key === state.chosen);

  const subject = state.chosen || `search:${state.q}`;
  const scrolled = subject === panelSubject ? byId("panel").scrollTop : 0;
  panelSubject = subject;
  renderPanel(results);
  byId("panel").scrollTop = scrolled;
  if (focus?.dataset.key && !focus.isConnected) (byKey(focus.dataset.key) ?? byId("panel")).focus({preventScroll: true});
}

/** @param {Result[]} results */
function renderControls(results) {
  if (searchField.value !== state.q) searchField.value = state.q;
  byId("map").hidden = state.view !== "map";
  byId("reach").hidden = state.view !== "reach";
  for (const each of all("#views button")) each.setAttribute("aria-pressed", String(each.dataset.view === state.view));
  for (const each of all("#groupings button")) each.setAttribute("aria-pressed", String(each.dataset.by === state.by));
  for (const each of all("#legend button")) each.setAttribute("aria-pressed", String(!state.hide.split(",").includes(each.dataset.state)));
  byId("count").textContent = isSearching() ? counted(results.length, "match", "matches") : totals();
}

function totals() {
  const vpcs = atlas.nodes.filter(box => box.kind === "vpc").length;
  const zones = atlas.nodes.filter(isZone).length;
  const parts = [counted(vpcs, "VPC"), counted(pathsAmong(atlas.edges).length, "connection"), zones > 0 && counted(zones, "hosted zone")];
  return parts.filter(Boolean).join(", ");
}

/** Scrolls to the choice: to all of its boxes if they fit, or else to the first. */
function revealChosen() {
  const chosen = chosenThing();
  if (!chosen) return;
  const own = chosen.type === "edge" || chosen.type === "concern" ? boxesOf(chosen).map(box => boxElements.get(box)) : [byKey(chosen.id)];
  const shown = own.filter(Boolean);
  for (const element of [shown.at(-1), shown[0]]) element?.scrollIntoView({block: "nearest", inline: "nearest"});
}

/** Keeps the choice only if the new view has it. @param {{view: string, by: Grouping}} next */
function switchTo({view, by}) {
  if (view === state.view && by === state.by) return;
  const keepsChoice = view === state.view && chosenThing()?.type !== "group";
  go({view, by, chosen: keepsChoice ? state.chosen : ""});
  byId("stage").scrollTop = 0;
  revealChosen();
}

function onType() {
  const continuesSearch = state.q !== "" && searchField.value !== "" && state.chosen === "" && state.view === "map";
  if (continuesSearch) amend({q: searchField.value});
  else go({q: searchField.value, chosen: "", view: "map"});
  byId("stage").scrollTop = 0;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "/" && event.target !== searchField) {
    event.preventDefault();
    searchField.focus();
    searchField.select();
  } else if (event.key === "Enter" && event.target === searchField) {
    const [first] = searchFor(state.q);
    if (first) follow(first);
  } else if (event.key === "Escape") {
    event.preventDefault(); // the browser would also clear the search field
    leave();
  }
}

/** Says how old the map is, once that is an hour or more. */
function showAge() {
  const hours = Math.floor((Date.now() - Date.parse(document.querySelector("time").dateTime)) / 3600e3);
  if (hours >= 1) byId("age").textContent = `, ${hours < 48 ? counted(hours, "hour") : counted(Math.floor(hours / 24), "day")} ago`;
}

function listen() {
  for (const each of all("#views button")) {
    each.addEventListener("click", () => switchTo({view: each.dataset.view, by: state.by}));
  }
  for (const by of GROUPINGS) byKey(`by-${by}`).addEventListener("click", () => switchTo({view: state.view, by}));
  byId("idle").addEventListener("click", () => toggleFold("idle"));
  byId("skip").addEventListener("click", () => byId("stage").focus());
  byId("cards").addEventListener("click", event => {
    const onBackground = !(/** @type {Element} */ (event.target)).closest("button");
    if (onBackground && state.chosen) go({chosen: ""});
  });
  searchField.addEventListener("input", onType);
  document.addEventListener("keydown", onKey);
  window.addEventListener("popstate", arrive);
  window.addEventListener("resize", render);
}

joinModel();
makeGroups();
makeMatrices();
makeLegend();
showAge();
listen();
arrive();
