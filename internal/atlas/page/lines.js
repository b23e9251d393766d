// Decides which edges get a line. Past these limits, lines merge into a rope that nobody can follow or click.

const MAX_LINES = 30;
const MAX_LINES_AT_BOX = 8;

/** @param {Edge} edge */
const isUrgent = edge => worstOf(edge)?.urgency === "urgent";

/** @param {Edge[]} edges @returns {Edge[]} as many as the limits allow, from the first on */
function untangled(edges) {
  const kept = [];
  /** @param {Box} box */
  const hasRoom = box => kept.filter(edge => edge.ends.includes(box)).length < MAX_LINES_AT_BOX;
  for (const edge of edges) {
    if (kept.length < MAX_LINES && edge.ends.every(hasRoom)) kept.push(edge);
  }
  return kept;
}

/**
 * Returns the lines that are drawn whatever is chosen: the urgent ones, and if they all fit, those that end at no busy box.
 * @param {Edge[]} possible
 */
function standingLines(possible) {
  const quiet = atQuietBoxes(possible);
  return untangled(distinct([...worstFirst(possible.filter(isUrgent)), ...(quiet.length <= MAX_LINES ? quiet : [])]));
}

/**
 * Returns the zone links that get the room which the paths leave: those that end at no busy box, if they all fit.
 * @param {Edge[]} possible @param {Edge[]} paths those that are drawn
 */
function standingZoneLines(possible, paths) {
  const quiet = zoneLinksAmong(atQuietBoxes([...paths, ...possible]));
  return paths.length + quiet.length <= MAX_LINES ? quiet : [];
}

/** @param {Edge[]} edges @returns {Edge[]} those whose boxes have room for all of their lines */
function atQuietBoxes(edges) {
  /** @type {Map<Box, number>} */
  const degrees = new Map();
  for (const box of edges.flatMap(edge => edge.ends)) degrees.set(box, (degrees.get(box) ?? 0) + 1);
  return edges.filter(edge => edge.ends.every(box => degrees.get(box) <= MAX_LINES_AT_BOX));
}

/** @param {Thing | undefined} thing @returns {Edge[]} the lines that belong to it, worst first, and paths before zone links */
function linesOf(thing) {
  if (thing?.type === "edge") return [thing];
  if (thing?.type === "box") {
    const lines = worstFirst(thing.edges.filter(edge => !isMembership(edge)));
    return [...pathsAmong(lines), ...zoneLinksAmong(lines)];
  }
  if (thing?.type !== "concern") return [];
  const edges = distinct(thing.cases.flatMap(markedBy)).filter(each => each.type === "edge");
  return edges.length <= 3 ? edges : edges.filter(edge => !isMembership(edge));
}
