// Shows hosted zones. A link to one gives names and no path, so it is counted, listed and drawn apart from the connections.

const NAMES_ONLY = "names only, no path";
/** What the legend puts among the hidden states to hide the lines of all zone links. */
const ZONE_LINES = "zones";

/** @param {Box} box */
const isZone = box => box.kind === "zone";

/** @param {Edge[]} edges @returns {Edge[]} those that packets can take */
const pathsAmong = edges => edges.filter(edge => !edge.namesOnly);

/** @param {Edge[]} edges */
const zoneLinksAmong = edges => edges.filter(edge => edge.namesOnly);

const noPathRemark = () => html("p", "soft",
  "A hosted zone gives names and no path. To reach an address that it resolves, a VPC needs a peering or a transit network.");

/** @param {Box} box @returns {Content[]} a zone's VPCs, or a VPC's zones */
function zoneLinkSection(box) {
  const links = zoneLinksAmong(box.edges);
  if (links.length === 0) return [];
  const rows = folded(`zones:${box.id}`, worstFirst(links), rowFor);
  return section(counted(links.length, "zone link"), [noPathRemark(), ...undrawn(box, links), ...rows]);
}

/**
 * Takes a zone as a tag names it: by name, id or ARN, with or without its account.
 * @param {string} text in lower case @returns {Box[]}
 */
function zonesNamedBy(text) {
  const [, account, last] = /^(?:(\d{12})\/)?(?:(?:arn:[a-z-]+:route53:::|\/)?hostedzone\/)?(.+)$/s.exec(text);
  // A name that stands alone is left to the search by words, since a VPC may have it too.
  const name = account || last.endsWith(".") ? last.replace(/\.$/, "") : undefined;
  /** @param {Box} zone */
  const isNamed = zone => zone.id.toLowerCase() === last || (name !== undefined && zone.name === name);
  return atlas.nodes.filter(box => isZone(box) && (!account || box.account === account) && isNamed(box));
}
