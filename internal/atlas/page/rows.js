// Makes the rows of the panel's lists.

/** How many rows a list has until it is unfolded. */
const FOLDED_ROWS = 20;

/** @param {string} heading @param {Content[]} parts */
const section = (heading, parts) => parts.length > 0 ? [html("h3", "", heading), ...parts] : [];

/** @template T @param {string} key @param {T[]} items @param {(item: T) => HTMLElement} make @returns {HTMLElement[]} */
function folded(key, items, make) {
  if (items.length <= FOLDED_ROWS) return items.map(make);
  const isOpen = unfolded.has(key);
  const toggle = button("plain", `fold:${key}`, () => toggleFold(key), isOpen ? "Show fewer" : `Show all ${items.length.toLocaleString("en")}`);
  return [...(isOpen ? items : items.slice(0, FOLDED_ROWS)).map(make), toggle];
}

/** @param {Concern} concern */
const pillFor = concern => toned(html("span", "pill", concernInWords(concern)), colourOf(concern));

/** @param {Edge} edge @returns {string} its state, and the kinds of the findings about it */
const standingOf = edge => distinct([edge.state, ...edge.marks.map(mark => mark.concern.kind)]).map(inWords).join(" · ");

/** @param {Result} thing */
function rowFor(thing) {
  if (thing.type === "concern") return concernCard(thing, thing.cases);
  const {title, notes, colour} = describe(thing);
  const element = button("row", `row:${thing.id}`, () => follow(thing), ...title, html("small", "", notes.filter(Boolean).join(" · ")));
  return toned(element, colour);
}

/** @param {Box | Edge | Group} thing @returns {{title: Content[], notes: string[], colour?: string}} */
function describe(thing) {
  if (thing.type === "edge") return {title: captionOf(thing), notes: [thing.namesOnly ? NAMES_ONLY : inWords(thing.kind), thing.segment, standingOf(thing)], colour: lookOf(thing).colour};
  if (thing.type === "group") {
    const noun = {segment: "segment", unit: "OU", account: "account"}[thing.by];
    return {title: [isolated(thing.title)], notes: [thing.key && noun, thing.about], colour: segmentColours.get(thing.key)};
  }
  const worst = worstOf(thing);
  const notes = [thing.name && thing.id, names.get(thing.account) ?? thing.account, isZone(thing) ? "hosted zone" : thing.region, worst && concernInWords(worst)];
  return {title: [isolated(titleOf(thing))], notes, colour: worst && colourOf(worst)};
}

/** @param {Concern} concern @param {Case[]} cases @returns {Content[]} */
function headlineOf(concern, cases) {
  if (concern.title) return [isolated(concern.title)];
  if (cases.length > 1) return [isolated(`${counted(cases.length, "link")} with one cause`)];
  const [thing] = markedBy(cases[0]);
  return thing ? describe(thing).title : [isolated("The config")];
}

/** One finding may stand for many. @param {Case[]} cases */
const countOf = cases => cases.reduce((sum, each) => sum + (atlas.findings?.[each.finding]?.merged ?? 1), 0).toLocaleString("en");

/** @param {Case} each @returns {Content[]} words that name a link, whose reason may not */
const subjectOf = each => each.link && each.marks.length > 0 ? [" is ", ...describe(markedBy(each)[0]).title] : [];

/**
 * Shows one cause with its fix. Where its cases differ, the first stands for them, and a button leads to all.
 * @param {Concern} concern @param {Case[]} cases those that matter where the card is shown
 */
function concernCard(concern, cases) {
  const head = button("head", `row:${concern.id}`, () => follow(concern), pillFor(concern), ...headlineOf(concern, cases));
  const element = html("div", `concern ${concern.urgency}`, head);
  if (cases.length > 1) element.append(html("p", "soft", `The first of ${countOf(cases)}`, ...subjectOf(cases[0]), ":"));
  element.append(...stepLines(cases[0].steps));
  if (concern.cases.length > 1) {
    element.append(button("plain", `more:${concern.id}`, () => follow(concern), `See all ${countOf(concern.cases)} with this cause`));
  }
  return toned(element, colourOf(concern));
}

/** @param {Mark[]} marks @returns {HTMLElement[]} a card for each cause among them */
function concernCards(marks) {
  const concerns = distinct(marks.map(mark => mark.concern));
  return concerns.map(concern => concernCard(concern, distinct(marks.filter(mark => mark.concern === concern).map(mark => mark.case))));
}
