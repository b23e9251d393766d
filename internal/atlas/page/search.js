// Finds what a query names.

/** @typedef {Box | Edge | Group | Concern} Result */

/** @param {string} query @returns {Result[]} best first */
function searchFor(query) {
  const text = query.trim().toLowerCase();
  if (!text) return [];
  const zones = zonesNamedBy(text);
  if (zones.length > 0) return zones;
  const named = byReference(text) ?? byExactId(text);
  if (named) return named;
  const words = text.split(/\s+/);
  const tests = words.map(testFor);
  const found = [...atlas.nodes, ...atlas.edges].filter(thing => tests.every(test => test(thing)));
  const groups = [...things.values()].filter(thing => thing.type === "group").filter(group => group.title.toLowerCase().includes(text));
  /** @param {Result} thing */
  const isExact = thing => thing.type === "box" && thing.name?.toLowerCase() === text;
  return distinct([...found.filter(isExact), ...found, ...groups]);
}

/**
 * Takes ACCOUNT/ID, ACCOUNT/REGION/ID, and either with Name=NAME in place of the id.
 * @param {string} text @returns {Result[] | undefined} undefined if the text is no reference
 */
function byReference(text) {
  const [, account, region, last] = /^(?:(\d{12})\/)?(?:([a-z]{2}(?:-[a-z]+)+-\d+)\/)?(.+)$/s.exec(text);
  const name = last.startsWith("name=") ? last.slice("name=".length) : undefined;
  if (!account && !region && name === undefined) return undefined;
  /** @param {Box} box */
  const isThere = box => (!account || box.account === account) && (!region || box.region === region);
  if (name !== undefined) return atlas.nodes.filter(box => isThere(box) && box.name?.toLowerCase() === name);
  return byExactId(last)?.filter(thing => boxesOf(thing).some(isThere))
    ?? atlas.nodes.filter(box => isThere(box) && (box.id.toLowerCase().startsWith(last) || box.region === last));
}

/** @param {string} id @returns {Result[] | undefined} what has this id, or has a table or a connection with it */
function byExactId(id) {
  const found = [
    ...[...segments.values()].filter(segment => segment.tables?.includes(id)).map(segment => groupFor("segment", segment.name)),
    ...atlas.nodes.filter(box => box.id === id && box.kind !== "principal" || box.tables?.includes(id)),
    ...atlas.edges.filter(edge => edge.link === id || edge.connection === id),
  ];
  if (found.length > 0) return found;
  /** @param {Case} each */
  const hasId = each => each.link === id || atlas.findings?.[each.finding]?.resources?.includes(id);
  const concerns = atlas.concerns.filter(concern => concern.cases.some(hasId));
  return concerns.length > 0 ? concerns : undefined;
}

/** @param {string} word @returns {(thing: Box | Edge) => boolean} */
function testFor(word) {
  const span = parseSpan(word);
  if (span) return thing => thing.type === "box" && (thing.blocks ?? []).some(block => overlaps(span, parseSpan(block)));
  return thing => wordsAbout(thing).some(text => text?.toLowerCase().includes(word));
}

/** @param {Box | Edge} thing */
function wordsAbout(thing) {
  const concerns = marksOf(thing).map(mark => mark.concern.kind);
  if (thing.type === "edge") return [thing.link, thing.connection, thing.state, ...concerns];
  const places = [thing.account, thing.unit].flatMap(id => [id, names.get(id)]);
  return [thing.id, thing.name, isZone(thing) ? "private hosted zone" : thing.region, thing.segment, ...places, ...(thing.blocks ?? []), ...(thing.tables ?? []), ...concerns];
}

/** @param {Thing} thing @returns {Box[]} */
function boxesOf(thing) {
  switch (thing.type) {
    case "box": return [thing];
    case "edge": return thing.ends;
    case "group": return thing.members;
    case "concern": return distinct(thing.cases.flatMap(markedBy).flatMap(boxesOf));
    default: return [];
  }
}
