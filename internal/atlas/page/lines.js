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
  /** @type {Map<Box, number>} */
  const degrees = new Map();
  for (const box of possible.flatMap(edge => edge.ends)) degrees.set(box, (degrees.get(box) ?? 0) + 1);
  const quiet = possible.filter(edge => edge.ends.every(box => degrees.get(box) <= MAX_LINES_AT_BOX));
  return untangled(distinct([...worstFirst(possible.filter(isUrgent)), ...(quiet.length <= MAX_LINES ? quiet : [])]));
}

/** @param {Thing | undefined} thing @returns {Edge[]} the lines that belong to it, worst first */
function linesOf(thing) {
  if (thing?.type === "edge") return [thing];
  if (thing?.type === "box") return worstFirst(thing.edges.filter(edge => !isMembership(edge)));
  if (thing?.type !== "concern") return [];
  const edges = distinct(thing.cases.flatMap(markedBy)).filter(each => each.type === "edge");
  return edges.length <= 3 ? edges : edges.filter(edge => !isMembership(edge));
}
