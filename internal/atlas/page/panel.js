// Fills the panel: with what to look at, with the results of a search, or with the details of the choice.

/** @param {Result[]} results */
function renderPanel(results) {
  const chosen = chosenThing();
  if (chosen) {
    byId("panel").replaceChildren(button("plain back", "back", leave, "← Back (Esc)"), ...detailsOf(chosen));
    return;
  }
  const lost = state.chosen ? [html("p", "warning", "This map does not have ", isolated(state.chosen), ". It may have gone since the address was made.")] : [];
  byId("panel").replaceChildren(...lost, ...(isSearching() ? resultList(results) : overview()));
}

function overview() {
  /** @param {string} urgency */
  const rows = urgency => folded(urgency, atlas.concerns.filter(concern => concern.urgency === urgency && !concern.namesOnly), rowFor);
  const unintended = unintendedCells();
  const pressing = atlas.concerns.filter(concern => concern.urgency !== "note").length + unintended.length;
  return [
    html("h2", "", pressing > 0 ? `${counted(pressing, "thing")} to look at` : "Nothing needs attention"),
    html("p", "soft", "Choose a box, a line or a card's title for its details."),
    ...section("Urgent", rows("urgent")),
    ...section("Segments that the config keeps apart", folded("unintended", unintended, cellRow)),
    ...section("Needs attention", rows("attention")),
    ...section(`Hosted zones: ${NAMES_ONLY}`, folded("zones", atlas.concerns.filter(concern => concern.namesOnly), rowFor)),
    ...section("For information", rows("note")),
    ...section("Limits of this map", (atlas.notes ?? []).map(note => html("p", "soft", ...prose(note)))),
  ];
}

/** @param {Result[]} results */
function resultList(results) {
  const hint = results.length > 0 ? "Enter opens the first."
    : "Search takes names, states, an address or CIDR, a reference such as 111111111111/us-east-1/Name=db, and the id of a VPC, zone, table, link or connection.";
  return [html("h2", "", counted(results.length, "match", "matches")), html("p", "soft", hint), ...folded(`results:${state.q}`, results, rowFor)];
}

/** @param {Thing} thing @returns {Content[]} */
function detailsOf(thing) {
  switch (thing.type) {
    case "box": return boxDetails(thing);
    case "edge": return edgeDetails(thing);
    case "group": return groupDetails(thing);
    case "concern": return concernDetails(thing);
    case "cell": return cellDetails(thing);
  }
}

/** @param {Thing} thing @param {Edge[]} lines some of its own @returns {HTMLElement[]} a remark, if some of these are not drawn */
function undrawn(thing, lines) {
  const drawn = untangled(linesOf(thing)).filter(edge => lines.includes(edge)).length;
  return drawn < lines.length ? [html("p", "soft", `${drawn} of ${lines.length} lines are drawn. Choose any from the list to draw it.`)] : [];
}

/** @param {[string, Content | undefined][]} pairs */
const fieldList = pairs => html("dl", "", ...pairs.filter(([, value]) => value).flatMap(([name, value]) => [html("dt", "", name), html("dd", "", value)]));

/** @param {...(string | undefined)} ids @returns {HTMLElement | undefined} */
const idList = (...ids) => ids[0] ? html("span", "id", ids.join(" ")) : undefined;

/** @param {Grouping} by @param {string | undefined} key @returns {HTMLElement | undefined} */
function groupLink(by, key) {
  const group = groupFor(by, key);
  return group && button("plain", `to:${group.id}`, () => follow(group), isolated(by === "segment" ? key : labelOf(key)));
}

/** @param {Box} box */
function boxDetails(box) {
  const paths = pathsAmong(box.edges);
  const pathRows = [...undrawn(box, pathsAmong(linesOf(box))), ...folded(`edges:${box.id}`, worstFirst(paths), rowFor)];
  return [
    html("h2", "", isolated(titleOf(box))),
    fieldList([
      ["Id", idList(box.id)],
      ["Account", groupLink("account", box.account)],
      ["OU", groupLink("unit", box.unit)],
      ["Region", box.region],
      ["Segment", groupLink("segment", box.segment)],
      ["Ranges", idList(...(box.blocks ?? []))],
      ["Tables", idList(...(box.tables ?? []))],
    ]),
    ...(box.external ? [html("p", "soft", "It is external: Peerage does not enter its account and region.")] : []),
    ...section("To look at", concernCards(marksOf(box))),
    ...section(counted(paths.length, "connection"), pathRows),
    ...zoneLinkSection(box),
  ];
}

/** @param {Edge} edge */
function edgeDetails(edge) {
  return [
    html("h2", "", ...captionOf(edge)),
    fieldList([
      ["Kind", inWords(edge.kind)],
      ["State", edge.state],
      ["Segment", groupLink("segment", edge.segment)],
      ["Link", idList(edge.link)],
      [edge.kind === "share" ? "Subnet" : "Connection", idList(edge.connection)],
    ]),
    ...(edge.namesOnly ? [noPathRemark()] : []),
    ...stepLines(atlas.remarks[edge.id] ?? []),
    ...section("To look at", concernCards(edge.marks)),
    ...section("Ends", edge.ends.map(rowFor)),
  ];
}

/** @param {Group} group */
function groupDetails(group) {
  const segment = group.by === "segment" ? segments.get(group.key) : undefined;
  const cells = MATRICES.flatMap(([, matrix]) => matrix.cells).filter(cell => cell.by === group.by && group.key && cell.from === group.key);
  return [
    html("h2", "", isolated(group.title)),
    fieldList([["Id", segment ? undefined : idList(group.key)], ["Tables", idList(...(segment?.tables ?? []))]]),
    ...(segment && !segment.configured ? [html("p", "soft", "The config does not have this segment. Its VPCs share a gateway route table.")] : []),
    ...section("Reaches", cells.filter(cell => cell.reaching).map(cellRow)),
    ...section(counted(group.members.length, "member"), folded(`members:${group.id}`, worstFirst(group.members), rowFor)),
  ];
}

/** @param {Concern} concern */
function concernDetails(concern) {
  /** @param {Case} each @param {number} i */
  const caseCard = (each, i) => {
    const vpcs = (atlas.findings?.[each.finding]?.vpcs ?? []).map(id => boxes.get(id)).filter(Boolean);
    const rows = folded(`case:${concern.id}:${i}`, distinct([...markedBy(each), ...vpcs]), rowFor);
    const parts = each.link ? [...rows, ...stepLines(each.steps)] : [...stepLines(each.steps), ...rows];
    return toned(html("div", "concern", ...parts), colourOf(concern));
  };
  return [
    pillFor(concern),
    html("h2", "", ...headlineOf(concern, concern.cases)),
    ...(concern.namesOnly ? [noPathRemark()] : []),
    ...undrawn(concern, linesOf(concern)),
    ...folded(`cases:${concern.id}`, [...concern.cases.keys()], i => caseCard(concern.cases[i], i)),
  ];
}
