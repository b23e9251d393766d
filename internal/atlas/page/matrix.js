// Shows which segment, and which OU, reaches which.

const UNINTENDED_COLOUR = "#b45309";
/** @type {[Grouping, Matrix][]} */
const MATRICES = [["segment", atlas.reach.segments], ["unit", atlas.reach.units]];

/** A matrix with only the VPCs of no group, or of the organization's root, says nothing. @param {Matrix} matrix */
const hasGroups = matrix => matrix.groups.some(group => matrix === atlas.reach.units ? group.id.startsWith("ou-") : group.id !== "");

function makeMatrices() {
  const parts = [];
  for (const [by, matrix] of MATRICES) {
    for (const cell of matrix.cells) {
      Object.assign(cell, {type: "cell", by, id: `${by}:${cell.from}>${cell.to}`});
      things.set(cell.id, cell);
    }
    if (hasGroups(matrix)) parts.push(html("h2", "", by === "segment" ? "By segment" : "By OU"), html("div", "scroller", tableOf(by, matrix)));
  }
  const intro = parts.length === 0 ? "This network has no segments and no OUs to compare."
    : "Each cell says how many pairs of VPCs have a route there and back. Security groups and firewalls may still stop a packet. Choose a cell for its details.";
  const zones = atlas.nodes.some(isZone) ? [html("p", "remark", "A hosted zone gives names and no path, so it counts in no cell.")] : [];
  const doubt = atlas.problems ? [html("p", "remark warning", "Some reads failed, so more may be reachable than these cells show.")] : [];
  byId("reach").append(html("p", "remark", intro), ...zones, ...doubt, ...parts, ...(atlas.notes ?? []).map(note => html("p", "remark", ...prose(note))));

  const marked = MATRICES.some(([, matrix]) => hasGroups(matrix) && matrix.cells.some(cell => verdictOf(cell)));
  byId("alarm").hidden = !marked;
  byId("alarm").textContent = "!";
  byId("alarm").title = "Some packets arrive where they should not";
}

/** @param {Grouping} by @param {string} id */
function rowTitle(by, id) {
  if (id === "*") return "All others";
  return by === "unit" ? unitTitle(id) : id || "In no segment";
}

/** @param {Grouping} by @param {Matrix} matrix */
function tableOf(by, {groups, cells}) {
  /** @param {string} scope @param {string} id @param {...Content} more */
  const header = (scope, id, ...more) => {
    const element = html("th", "", isolated(rowTitle(by, id)), ...more);
    element.setAttribute("scope", scope);
    element.title = by === "unit" ? labelOf(id) : id;
    return toned(element, by === "segment" ? segmentColours.get(id) : undefined);
  };
  const head = html("tr", "", html("th", "", html("small", "", "from ↓ to →")), ...groups.map(group => header("col", group.id)));
  const rows = groups.map((group, i) => html("tr", "",
    header("row", group.id, html("small", "", counted(group.vpcs, "VPC"))),
    ...cells.slice(i * groups.length, (i + 1) * groups.length).map(cell => html("td", "", cellElement(cell)))));
  return html("table", "", html("thead", "", head), html("tbody", "", ...rows));
}

/** @param {Cell} cell @returns {{word: string, colour: string} | undefined} what is wrong with its packets */
function verdictOf(cell) {
  if (cell.findings) return {word: inWords(findingMarks.get(cell.findings[0]).concern.kind), colour: URGENT_COLOUR};
  return cell.unintended && {word: "unintended", colour: UNINTENDED_COLOUR};
}

/** @param {Cell} cell */
function extentInWords(cell) {
  if (cell.extent === "no-pair") return "–";
  if (cell.extent === "none" && cell.oneWay) return "one way";
  return cell.extent === "none" && atlas.problems ? "none seen" : cell.extent;
}

/** @param {Cell} cell */
function cellElement(cell) {
  const verdict = verdictOf(cell);
  const classes = ["cell", cell.extent === "none" && cell.oneWay ? "one-way" : cell.extent, verdict ? "marked" : ""].join(" ");
  const element = button(classes, cell.id, event => pick(cell, event), extentInWords(cell));
  if (cell.extent === "some") element.append(html("small", "", `${cell.joined.toLocaleString("en")} of ${cell.pairs.toLocaleString("en")}`));
  if (verdict) element.append(html("small", "", html("span", "pill", verdict.word)));
  element.setAttribute("aria-label", `${rowTitle(cell.by, cell.from)} to ${rowTitle(cell.by, cell.to)}: ${extentInWords(cell)} ${verdict?.word ?? ""}`);
  return toned(element, verdict?.colour);
}

/** @param {Cell} cell */
function cellRow(cell) {
  const verdict = verdictOf(cell);
  const notes = [extentInWords(cell), verdict?.word].filter(Boolean).join(" · ");
  return toned(button("row", `row:${cell.id}`, () => follow(cell), ...cellTitle(cell), html("small", "", notes)), verdict?.colour);
}

/** @param {Cell} cell */
const cellTitle = cell => [isolated(rowTitle(cell.by, cell.from)), " → ", isolated(rowTitle(cell.by, cell.to))];

/** @returns {Cell[]} one for each two segments that meet against the config, unless a finding already tells of that */
function unintendedCells() {
  const cells = atlas.reach.segments.cells.filter(cell => cell.unintended && !cell.findings);
  return cells.filter((cell, i) => !cells.slice(0, i).some(earlier => earlier.from === cell.to && earlier.to === cell.from));
}

/** @param {string} segment @returns {string} such as "reaches itself, shared (some)", or nothing if it reaches no segment or has no row */
function reachInWords(segment) {
  const reached = atlas.reach.segments.cells.filter(cell => cell.from === segment && cell.joined > 0 && segments.has(cell.to));
  const network = segment.slice(0, segment.indexOf("/") + 1);
  /** @param {string} name */
  const brief = name => name.startsWith(network) ? name.slice(network.length) : name;
  const words = reached.map(cell => (cell.to === segment ? "itself" : brief(cell.to)) + (cell.extent === "some" ? " (some)" : ""));
  return words.length > 0 ? `reaches ${words.join(", ")}` : "";
}

/** @param {Cell} cell @returns {Content[]} */
function cellDetails(cell) {
  const marks = (cell.findings ?? []).map(position => findingMarks.get(position));
  const unintended = !cell.unintended || marks.length > 0 ? [] : [
    html("p", "warning", "The config keeps these segments apart, and no link joins these VPCs. Packets arrive all the same."),
    ...pairSteps(cell.unintended),
  ];
  return [
    html("h2", "", ...cellTitle(cell)),
    html("p", "", cellInWords(cell)),
    ...(cell.oneWay && segments.get(cell.from)?.forwards ? [html("p", "soft", "That is normal for a firewall or an egress VPC, which passes on the packets of others.")] : []),
    ...section("What is wrong", [...concernCards(marks), ...unintended]),
    ...section("A pair whose packets arrive", unintended.length > 0 ? [] : pairSteps(cell.reaching)),
    ...section("A pair with no route there and back", pairSteps(cell.apart)),
  ];
}

/** @param {Cell} cell */
function cellInWords(cell) {
  if (cell.pairs === 0) return "It has one VPC, so there is no pair to compare.";
  const joined = `${cell.joined.toLocaleString("en")} of ${counted(cell.pairs, "pair")} of VPCs ${cell.joined === 1 ? "has" : "have"} a route there and back.`;
  return cell.oneWay ? `${joined} For ${counted(cell.oneWay, "pair")}, packets arrive and no answer can come back.` : joined;
}

/** @param {string[] | undefined} pair @returns {Content[]} */
function pairSteps(pair) {
  if (!pair) return [];
  const ends = pair.map(id => boxes.get(id));
  return [
    html("p", "", "See the way from ", html("b", "", isolated(titleOf(ends[0]))), " to ", html("b", "", isolated(titleOf(ends[1]))), ":"),
    commandLine(`${atlas.program} why ${ends.map(referenceOf).join(" ")}`),
  ];
}
