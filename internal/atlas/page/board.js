// Decides which boxes to show, and draws the board.

/** A card with more boxes than this is folded to those that matter most. */
const MAX_BOXES = 30;
const FOLDED_BOXES = 10;

/** @typedef {{group: Group, shown: Box[], total: number, folds: boolean}} Card */

/** @param {Result[]} results */
function renderBoard(results) {
  const chosen = chosenThing();
  const matches = new Set(results.flatMap(boxesOf));
  const wanted = wantedBoxes(results);
  const hidden = state.hide.split(",");
  /** @param {Edge} edge */
  const isHidden = edge => hidden.includes(edge.state) || (edge.namesOnly && hidden.includes(ZONE_LINES));
  const possible = atlas.edges.filter(edge => !isMembership(edge) && !isHidden(edge) && edge.ends.every(box => wanted.has(box)));
  // The zone links of VPCs that are folded away count too, or a zone would seem to have only those in sight.
  const zoneLinks = zoneLinksAmong(isSearching() ? possible : atlas.edges.filter(edge => !isHidden(edge)));
  const paths = standingLines(pathsAmong(possible));
  const standing = [...paths, ...standingZoneLines(zoneLinks, paths).filter(edge => possible.includes(edge))];
  const chosenLines = untangled(linesOf(chosen));
  const lines = distinct([...chosenLines, ...standing]);

  const near = new Set(chosen ? nearBoxes(chosen) : []);
  const pinned = new Set([...lines.flatMap(boxesOf), ...[...near].slice(0, MAX_BOXES)]);
  const cards = groupsBy.get(state.by).map(group => cardFor(group, box => wanted.has(box) || near.has(box), pinned, matches));
  layOut(cards.filter(card => card.total > 0), paths);
  highlight(near, matches);
  renderUndrawn([...pathsAmong(possible), ...zoneLinks].filter(edge => !standing.includes(edge)));
  renderRemarks();
  drawWires([...pathsAmong(lines), ...zoneLinksAmong(lines)], new Set(chosenLines));
}

/** @param {Result[]} results @returns {Set<Box>} what a search found, with its peers; or without a search, all that is not folded away */
function wantedBoxes(results) {
  if (!isSearching()) {
    const withIdle = showsIdle();
    return new Set(atlas.nodes.filter(box => withIdle || !isIdle(box)));
  }
  const lines = results.flatMap(thing => thing.type === "box" ? thing.edges : []).filter(edge => !isMembership(edge));
  return new Set([...results, ...lines].flatMap(boxesOf));
}

/** @param {Set<Box>} near @param {Set<Box>} matches */
function highlight(near, matches) {
  for (const [box, element] of boxElements) {
    element.classList.toggle("near", near.has(box));
    element.classList.toggle("match", matches.has(box));
    element.classList.toggle("chosen", box.id === state.chosen);
  }
  for (const card of all(".card")) card.classList.toggle("chosen", card.dataset.id === state.chosen);
  byId("board").classList.toggle("focused", near.size > 0);
}

/** Where nothing is connected, there is nothing to fold the VPCs away from. */
const nothingIsConnected = () => atlas.nodes.every(box => isIdle(box) || isZone(box));
const showsIdle = () => unfolded.has("idle") || nothingIsConnected();

/** @param {Thing} thing @returns {Box[]} those that do not fade while it is chosen */
const nearBoxes = thing => thing.type === "box" ? [thing, ...[...pathsAmong(thing.edges), ...zoneLinksAmong(thing.edges)].flatMap(boxesOf)] : boxesOf(thing);

/**
 * @param {Group} group @param {(box: Box) => boolean} isWanted
 * @param {Set<Box>} pinned are never folded away @param {Set<Box>} matches are the last to be @returns {Card}
 */
function cardFor(group, isWanted, pinned, matches) {
  const members = group.members.filter(box => isWanted(box) || pinned.has(box));
  /** @param {Box[]} part */
  const fold = part => {
    if (part.length <= MAX_BOXES || unfolded.has(group.id)) return part;
    const first = distinct([...part.filter(box => matches.has(box)), ...worstFirst(part)]).slice(0, FOLDED_BOXES);
    return distinct([...first, ...part.filter(box => pinned.has(box))]);
  };
  // Zones are folded by themselves, so that they never push a VPC out of sight.
  const parts = [members.filter(box => !isZone(box)), members.filter(isZone)];
  return {group, shown: parts.flatMap(fold), total: members.length, folds: parts.some(part => part.length > MAX_BOXES)};
}

/** @param {Edge[]} edges those that get a line only when they are chosen */
function renderUndrawn(edges) {
  const paths = pathsAmong(edges).length;
  const zoneLinks = zoneLinksAmong(edges).length;
  byId("board").classList.toggle("crowded", paths > 0);
  byId("crowded").hidden = paths === 0;
  byId("crowded").textContent = `${counted(paths, "line")} would be too tangled to read. Choose a box to see its own, which ↔ counts.`;
  byId("zone-lines").hidden = zoneLinks === 0;
  byId("zone-lines").textContent = `${counted(zoneLinks, "zone link has", "zone links have")} no line. Choose a zone or a VPC to see its own.`;
}

function renderRemarks() {
  const searching = isSearching();
  byId("empty").hidden = boxElements.size > 0;
  byId("empty").textContent = searching ? "Nothing on the map matches." : "The managed accounts and regions show no VPC.";
  const idle = atlas.nodes.filter(isIdle).length;
  byId("idle").hidden = searching || idle === 0 || nothingIsConnected();
  byId("idle").textContent = `${showsIdle() ? "Hide" : "Show"} ${counted(idle, "VPC")} with no connection`;
  byId("idle").setAttribute("aria-expanded", String(showsIdle()));
}
