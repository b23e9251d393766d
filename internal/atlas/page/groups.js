// Sorts the boxes into groups: by segment, by OU and by account.

/**
 * @typedef {object} Group
 * @property {"group"} type
 * @property {string} id
 * @property {Grouping} by
 * @property {string} key a segment's name, or an OU's or account's id. It is empty for a group of what has none.
 * @property {string} title
 * @property {string} about
 * @property {number} order
 * @property {Box[]} members
 */

/** @typedef {{id: string, key?: string, title: string, about?: string, order: number}} Heading */

/** @type {Grouping[]} */
const GROUPINGS = ["segment", "unit", "account"];
/** @type {Map<Grouping, Group[]>} */
const groupsBy = new Map();

/** @param {Grouping} by @param {string} key */
const groupFor = (by, key) => /** @type {Group} */ (things.get(`${by}:${key}`));

/** @param {Box} box @returns {Heading} */
function segmentHeading(box) {
  if (box.segment) return {id: `segment:${box.segment}`, key: box.segment, title: box.segment, order: segments.get(box.segment).forwards ? 2 : 1};
  if (box.kind === "gateway" || box.kind === "other") return {id: "gateways", title: "Transit Gateways", order: 0};
  if (box.kind === "principal") return {id: "principals", title: "Shared with", about: "accounts and OUs", order: 5};
  if (isZone(box)) return {id: "zones", title: "Hosted zones", about: NAMES_ONLY, order: 6};
  const gateway = box.edges.find(isMembership)?.ends[1];
  if (gateway) return {id: `at:${gateway.id}`, title: "Not placed", about: `on ${titleOf(gateway)}`, order: 3};
  return {id: "no-segment", title: "In no segment", order: 4};
}

/** @param {Box} box @returns {Heading} */
function unitHeading(box) {
  const unit = box.kind === "principal" && !box.account ? box.id : box.unit;
  if (!unit) return {id: "no-unit", title: unitTitle(""), order: 2};
  return {id: `unit:${unit}`, key: unit, title: unitTitle(unit), about: unit, order: unit.startsWith("ou-") ? 1 : 0};
}

/** @param {string} unit */
function unitTitle(unit) {
  if (!unit) return "No known OU";
  return unit.startsWith("ou-") ? names.get(unit) ?? unit : "Root";
}

/** @param {Box} box @returns {Heading} */
function accountHeading(box) {
  if (!box.account) return {id: "no-account", title: "No known account", order: 2};
  const title = names.get(box.account) ?? box.account;
  const about = [names.has(box.account) && box.account, box.external && "external"].filter(Boolean).join(" · ");
  return {id: `account:${box.account}`, key: box.account, title, about, order: box.external ? 1 : 0};
}

/** Puts prod-2 before prod-10. */
const byName = new Intl.Collator("en", {numeric: true}).compare;

function makeGroups() {
  const headings = {segment: segmentHeading, unit: unitHeading, account: accountHeading};
  const sorted = [...atlas.nodes].sort((a, b) => Number(b.kind === "gateway") - Number(a.kind === "gateway") || byName(titleOf(a), titleOf(b)));
  for (const by of GROUPINGS) {
    /** @type {Map<string, Group>} */
    const groups = new Map();
    for (const box of sorted) {
      const heading = headings[by](box);
      if (!groups.has(heading.id)) groups.set(heading.id, {type: "group", by, key: "", about: "", members: [], ...heading});
      groups.get(heading.id).members.push(box);
    }
    for (const group of groups.values()) {
      if (group.id === "no-segment") group.members = peersTogether(group.members);
      things.set(group.id, group);
    }
    groupsBy.set(by, [...groups.values()].sort((a, b) => a.order - b.order || byName(a.title, b.title)));
  }
}

/** Orders boxes so that each is followed by those that it is joined to, which keeps lines short. @param {Box[]} members */
function peersTogether(members) {
  const left = new Set(members);
  const ordered = [];
  for (const first of members) {
    const waiting = [first];
    for (const box of waiting) {
      if (!left.delete(box)) continue;
      ordered.push(box);
      waiting.push(...box.edges.flatMap(edge => edge.ends).filter(end => left.has(end)));
    }
  }
  return ordered;
}
