// Decides which boxes to show, and draws the board.

/** A card with more boxes than this is folded to those that matter most. */
const MAX_BOXES = 30;
const FOLDED_BOXES = 10;

/** @typedef {{group: Group, shown: Box[], total: number}} Card */

/** @param {Result[]} results */
function renderBoard(results) {
  const chosen = chosenThing();
  const matches = new Set(results.flatMap(boxesOf));
  const wanted = wantedBoxes(results);
  const hidden = state.hide.split(",");
  const possible = atlas.edges.filter(edge => !isMembership(edge) && !hidden.includes(edge.state) && edge.ends.every(box => wanted.has(box)));
  const standing = standingLines(possible);
  const chosenLines = untangled(linesOf(chosen));
  const lines = distinct([...chosenLines, ...standing]);

  const near = new Set(chosen ? nearBoxes(chosen) : []);
  const pinned = new Set([...lines.flatMap(boxesOf), ...[...near].slice(0, MAX_BOXES)]);
  const cards = groupsBy.get(state.by).map(group => cardFor(group, box => wanted.has(box) || near.has(box), pinned, matches));
  layOut(cards.filter(card => card.total > 0), standing);
  highlight(near, matches);
  renderRemarks(standing.length, possible.length);
  drawWires(lines, new Set(chosenLines));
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
const showsIdle = () => unfolded.has("idle") || atlas.nodes.every(isIdle);

/** @param {Thing} thing @returns {Box[]} those that do not fade while it is chosen */
const nearBoxes = thing => thing.type === "box" ? [thing, ...thing.edges.flatMap(boxesOf)] : boxesOf(thing);

/**
 * @param {Group} group @param {(box: Box) => boolean} isWanted
 * @param {Set<Box>} pinned are never folded away @param {Set<Box>} matches are the last to be @returns {Card}
 */
function cardFor(group, isWanted, pinned, matches) {
  const members = group.members.filter(box => isWanted(box) || pinned.has(box));
  if (members.length <= MAX_BOXES || unfolded.has(group.id)) return {group, shown: members, total: members.length};
  const first = distinct([...members.filter(box => matches.has(box)), ...worstFirst(members)]).slice(0, FOLDED_BOXES);
  return {group, shown: distinct([...first, ...members.filter(box => pinned.has(box))]), total: members.length};
}

/** @param {number} drawn @param {number} possible how many lines there are */
function renderRemarks(drawn, possible) {
  const searching = isSearching();
  byId("board").classList.toggle("crowded", drawn < possible);
  byId("crowded").hidden = drawn === possible;
  byId("crowded").textContent = `${counted(possible - drawn, "line")} would be too tangled to read. Choose a box to see its own, which ↔ counts.`;
  byId("empty").hidden = boxElements.size > 0;
  byId("empty").textContent = searching ? "Nothing on the map matches." : "The managed accounts and regions show no VPC.";
  const idle = atlas.nodes.filter(isIdle).length;
  byId("idle").hidden = searching || idle === 0 || idle === atlas.nodes.length;
  byId("idle").textContent = `${showsIdle() ? "Hide" : "Show"} ${counted(idle, "VPC")} with no connection`;
  byId("idle").setAttribute("aria-expanded", String(showsIdle()));
}
