// Reads the map, and joins its parts to each other. The Go types of the same names describe the fields.

/**
 * @typedef {{text: string, command?: string}} Step
 * @typedef {{state: string, colour: string, dash: string, mark: string}} Look
 * @typedef {{name: string, configured?: boolean, forwards?: boolean, tables?: string[]}} Segment
 * @typedef {{marks: string[], link?: string, finding?: number, steps: Step[]}} Case
 * @typedef {{type: "concern", id: string, kind: string, urgency: string, title?: string, namesOnly?: boolean, cases: Case[], rank: number}} Concern
 * @typedef {{concern: Concern, case: Case}} Mark
 * @typedef {{groups: {id: string, vpcs: number}[], cells: Cell[]}} Matrix
 * @typedef {"segment" | "unit" | "account"} Grouping
 * @typedef {Box | Edge | Concern | Group | Cell} Thing anything that can be chosen
 */

/**
 * @typedef {object} Box a node
 * @property {"box"} type
 * @property {string} id
 * @property {string} kind
 * @property {string} [account]
 * @property {string} [region]
 * @property {string} [unit]
 * @property {string} [name]
 * @property {string} [segment]
 * @property {string[]} [blocks]
 * @property {string[]} [tables]
 * @property {boolean} [external]
 * @property {Edge[]} edges
 * @property {Mark[]} marks
 */

/**
 * @typedef {object} Edge
 * @property {"edge"} type
 * @property {string} id
 * @property {string} kind
 * @property {string} from
 * @property {string} to
 * @property {string} state
 * @property {string} [link]
 * @property {string} [connection]
 * @property {string} [segment]
 * @property {boolean} [namesOnly]
 * @property {Box[]} ends
 * @property {Mark[]} marks
 */

/**
 * @typedef {object} Cell
 * @property {"cell"} type
 * @property {string} id
 * @property {Grouping} by
 * @property {string} from
 * @property {string} to
 * @property {string} extent
 * @property {number} pairs
 * @property {number} joined
 * @property {number} [oneWay]
 * @property {number[]} [findings]
 * @property {string[]} [unintended]
 * @property {string[]} [reaching]
 * @property {string[]} [apart]
 */

/**
 * @typedef {object} Atlas
 * @property {Box[]} nodes
 * @property {Edge[]} edges
 * @property {Concern[]} concerns most urgent first
 * @property {{vpcs: string[], resources: string[], merged?: number}[]} [findings]
 * @property {Segment[]} [segments]
 * @property {{segments: Matrix, units: Matrix}} reach
 * @property {Record<string, string>} [names]
 * @property {Record<string, Step[]>} remarks
 * @property {string[]} [problems]
 * @property {string[]} [notes]
 * @property {Look[]} looks
 * @property {string} program
 */

/** @type {Atlas} */
const atlas = JSON.parse(byId("data").textContent);
const looks = new Map(atlas.looks.map(look => [look.state, look]));
const names = new Map(Object.entries(atlas.names ?? {}));
const segments = new Map((atlas.segments ?? []).map(segment => [segment.name, segment]));
/** @type {Map<string, Box>} */
const boxes = new Map();
/** @type {Map<string, Thing>} */
const things = new Map();
/** @type {Map<number, Mark>} by position among the findings */
const findingMarks = new Map();

const URGENT_COLOUR = "#dc2626";
const FINDING_COLOUR = "#b45309";
const SEGMENT_COLOURS = ["#1d4ed8", "#0f766e", "#7e22ce", "#854d0e", "#be185d", "#0369a1", "#4d7c0f", "#475569"];
const segmentColours = new Map([...segments.keys()].map((name, i) => [name, SEGMENT_COLOURS[i % SEGMENT_COLOURS.length]]));

function joinModel() {
  for (const box of atlas.nodes) {
    Object.assign(box, {type: "box", edges: [], marks: []});
    boxes.set(box.id, box);
    things.set(box.id, box);
    if (box.name) names.set(box.id, box.name);
  }
  for (const edge of atlas.edges) {
    const ends = [boxes.get(edge.from), boxes.get(edge.to)];
    Object.assign(edge, {type: "edge", id: edge.link ?? edge.connection, ends, marks: []});
    things.set(edge.id, edge);
    for (const box of ends) box.edges.push(edge);
  }
  for (const [rank, concern] of atlas.concerns.entries()) {
    Object.assign(concern, {type: "concern", rank});
    things.set(concern.id, concern);
    for (const each of concern.cases) addMark({concern, case: each});
  }
}

/** @param {Mark} mark */
function addMark(mark) {
  for (const thing of markedBy(mark.case)) thing.marks.push(mark);
  if (mark.case.finding !== undefined) findingMarks.set(mark.case.finding, mark);
}

/** @param {Case} each */
const markedBy = each => each.marks.map(id => /** @type {Box | Edge} */ (things.get(id)));

/** @param {Box} box */
const titleOf = box => box.name ?? box.id;

/** @param {string} id @returns {string} "name (id)", or the id alone */
const labelOf = id => names.has(id) ? `${names.get(id)} (${id})` : id;

/** @param {Box} box @returns {string} as tags and commands take it */
const referenceOf = box => box.kind === "principal" ? box.id : [box.account, box.region, box.id].filter(Boolean).join("/");

/** A zone link gets no arrow, which would look like a way for packets. @param {Edge} edge */
function jointOf(edge) {
  if (edge.namesOnly) return " · names from ";
  return edge.kind === "share" ? " → " : " ↔ ";
}

/** @param {Edge} edge */
const captionOf = edge => [isolated(titleOf(edge.ends[0])), jointOf(edge), isolated(titleOf(edge.ends[1]))];

/** @param {string} kind a state, or the kind of a concern */
const inWords = kind => kind === "one-way" ? kind : kind.replaceAll("-", " ");

/** @param {Concern} concern */
const concernInWords = concern => (concern.namesOnly ? "zone: " : "") + inWords(concern.kind);

/** @param {Concern} concern */
function colourOf(concern) {
  if (concern.urgency === "urgent") return URGENT_COLOUR;
  return looks.get(concern.kind)?.colour ?? FINDING_COLOUR;
}

/**
 * Reports whether an edge is shown by where its VPC stands, and not by a line. Only a second attachment gets a line.
 * @param {Edge} edge
 */
function isMembership(edge) {
  const vpc = edge.ends[0];
  const isSecond = Boolean(vpc.segment) && !edge.segment;
  return edge.kind === "transit" && vpc.kind === "vpc" && !isSecond;
}

/** @param {Box} box @returns {Edge[]} its edges, less the attachments that a gateway has for its members */
const ownEdges = box => box.kind === "gateway" ? box.edges.filter(edge => !isMembership(edge)) : box.edges;

/** @param {Box | Edge} thing @returns {Mark[]} most urgent first. A box has those of its edges too. */
function marksOf(thing) {
  if (thing.type === "edge") return thing.marks;
  const marks = [thing, ...ownEdges(thing)].flatMap(each => each.marks);
  return marks.sort((a, b) => a.concern.rank - b.concern.rank);
}

/** @param {Box | Edge} thing @returns {Concern | undefined} the worst thing about it, other than that it is unmanaged */
const worstOf = thing => marksOf(thing).find(mark => mark.concern.kind !== "unmanaged")?.concern;

/** @template {Box | Edge} T @param {T[]} list @returns {T[]} */
function worstFirst(list) {
  const ranks = new Map(list.map(thing => [thing, worstOf(thing)?.rank ?? atlas.concerns.length]));
  return [...list].sort((a, b) => ranks.get(a) - ranks.get(b));
}

/** A zone link is no connection, so it keeps a VPC in sight only while it needs a look. @param {Box} box */
const isIdle = box => box.kind === "vpc" && box.marks.length === 0 && box.edges.every(edge => edge.namesOnly && edge.marks.length === 0);
