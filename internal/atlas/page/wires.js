// Draws the lines between boxes, and their legend.

/** @param {Edge[]} edges the first get the best ways @param {Set<Edge>} near those of the choice */
function drawWires(edges, near) {
  const board = byId("board").getBoundingClientRect();
  /** @param {Box} box */
  const placeOf = box => {
    const r = boxElements.get(box).getBoundingClientRect();
    return new DOMRect(Math.round(r.x - board.x), Math.round(r.y - board.y), r.width, r.height);
  };
  const taken = [];
  const diagonals = [...boxElements.keys()].map(placeOf).map(r => ({from: {x: r.left, y: r.top}, to: {x: r.right, y: r.bottom}}));
  const wires = [];
  const badges = [];
  for (const edge of edges) {
    const way = route(placeOf(edge.ends[0]), placeOf(edge.ends[1]), taken, board.width);
    const spot = badgeSpot(way, [...taken, ...diagonals]);
    taken.push(...runsOf(way));
    const look = lookOf(edge);
    const classes = `${near.has(edge) ? "near" : ""} ${isUrgent(edge) ? "urgent" : ""} ${edge.namesOnly ? "names" : ""}`;
    wires.push(clickable(edge, svg("g", {class: `wire ${classes}`}, ...wireParts(way, look))));
    if (!look.mark) continue;
    taken.push(...runsOver(spot));
    badges.push(clickable(edge, svg("g", {class: `badge ${classes}`}, ...badgeParts(spot, look))));
  }
  byId("wires").replaceChildren(...wires.reverse(), ...badges.reverse());
}

/** @param {Edge} edge @returns {Look} that of its state, unless a finding says worse */
function lookOf(edge) {
  const look = looks.get(edge.state) ?? looks.get("unmanaged");
  const worst = worstOf(edge);
  if (!worst || worst.kind === edge.state) return look;
  return {...look, colour: colourOf(worst), mark: "!", dash: isUrgent(edge) ? "" : look.dash};
}

/** @param {Point[]} way @param {Look} look */
function wireParts(way, look) {
  const d = pathOf(way);
  const tips = [way[0], way.at(-1)].map(({x, y}) => svg("circle", {cx: x, cy: y, r: 3, fill: look.colour, stroke: look.colour}));
  return [svg("path", {d, class: "line", stroke: look.colour, "stroke-dasharray": look.dash || "none"}), ...tips, svg("path", {d, class: "hit"})];
}

/** @param {Point} spot @param {Look} look */
const badgeParts = ({x, y}, look) => [svg("circle", {cx: x, cy: y, r: 8.5, fill: look.colour}), svg("text", {x, y, class: "mark"}, look.mark)];

/** @param {Edge} edge @param {Element} element */
function clickable(edge, element) {
  element.setAttribute("data-id", edge.id);
  const caution = edge.namesOnly ? ` (${NAMES_ONLY})` : "";
  element.append(svg("title", {}, `${edge.ends.map(titleOf).join(jointOf(edge))}: ${standingOf(edge)}${caution}`));
  element.addEventListener("click", event => pick(edge, /** @type {MouseEvent} */ (event)));
  return element;
}

function makeLegend() {
  const states = new Set(atlas.edges.filter(edge => !isMembership(edge)).map(edge => edge.state));
  for (const look of atlas.looks.filter(each => states.has(each.state))) {
    const line = svg("path", {d: "M0 9H34", class: "line", stroke: look.colour, "stroke-dasharray": look.dash || "none"});
    const sample = svg("svg", {width: 34, height: 18, "aria-hidden": "true"}, line, ...(look.mark ? badgeParts({x: 17, y: 9}, look) : []));
    addToLegend(look.state, sample, inWords(look.state));
  }
  if (atlas.nodes.some(isZone)) {
    const parts = wireParts([{x: 4, y: 9}, {x: 30, y: 9}], {...looks.get("unmanaged"), dash: ""});
    addToLegend(ZONE_LINES, svg("svg", {width: 34, height: 18, class: "names", "aria-hidden": "true"}, ...parts), `zone link: ${NAMES_ONLY}`);
  }
}

/** @param {string} name what it hides and shows @param {Element} sample @param {string} words */
function addToLegend(name, sample, words) {
  const element = button("", `legend:${name}`, () => toggleState(name), sample, words);
  element.dataset.state = name;
  byId("legend").append(element);
}

/** @param {string} name */
function toggleState(name) {
  const hidden = new Set(state.hide.split(",").filter(Boolean));
  if (!hidden.delete(name)) hidden.add(name);
  go({hide: [...hidden].join(",")});
}
