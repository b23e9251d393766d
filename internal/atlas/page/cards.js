// Lays the boxes out in cards. Boxes line up across cards, so that the gaps between them are free for lines.

/** The least and the greatest distance from one column of boxes to the next. */
const MIN_PITCH = 170;
const MAX_PITCH = 230;

/** @type {Map<Box, HTMLElement>} */
const boxElements = new Map();
/** What the cards were last made from. They are made anew only when that changes. */
let boardSignature = "";

/** @param {Card[]} cards @param {Edge[]} lines those that are drawn whatever is chosen */
function layOut(cards, lines) {
  const width = byId("board").clientWidth - 20;
  const columns = Math.max(1, Math.floor(width / MIN_PITCH));
  const signature = JSON.stringify([width, cards.map(card => [card.group.id, card.total, card.shown.map(box => box.id)])]);
  if (signature === boardSignature) return;
  boardSignature = signature;
  boxElements.clear();
  byId("cards").style.setProperty("--columns", String(columns));
  byId("cards").style.setProperty("--pitch", `${Math.min(MAX_PITCH, Math.floor(width / columns))}px`);
  const ordered = state.by === "account" ? arranged(cards, columns, lines, (card, box) => card.shown.includes(box)) : cards;
  byId("cards").replaceChildren(...ordered.map(card => cardElement(card, columns, lines)));
}

/** @param {Card} card @param {number} columns @param {Edge[]} lines */
function cardElement({group, shown, total, folds}, columns, lines) {
  const span = spanOf(shown.length, columns);
  const ordered = arranged(shown, span, lines, (a, b) => a === b);
  const heading = button("", group.id, event => pick(group, event), isolated(group.title), html("small", "", summaryOf(group, total)));
  heading.title = `${group.title}\n${summaryOf(group, total)}`;
  const element = html("section", "card", html("h2", "", heading), html("div", "boxes", ...ordered.map(boxElement)));
  if (folds) {
    const label = unfolded.has(group.id) ? "Show fewer" : `Show all ${total.toLocaleString("en")}`;
    element.append(button("plain", `fold:${group.id}`, () => toggleFold(group.id), label));
  }
  element.dataset.id = group.id;
  element.style.gridColumn = `span ${span}`;
  return toned(element, group.by === "segment" ? segmentColours.get(group.key) : undefined);
}

/** @param {number} count its boxes @param {number} columns @returns {number} how many columns a card takes */
const spanOf = (count, columns) => Math.min(columns, Math.ceil(count / (count <= 3 ? 3 : 2)));

/** @param {Group} group @param {number} shown how many of its boxes the search leaves */
function summaryOf(group, shown) {
  if (group.about || group.by !== "segment") return group.about;
  const vpcs = group.members.filter(box => box.kind === "vpc").length;
  if (vpcs === 0) return "choose one for its VPCs";
  const count = shown < vpcs ? `${shown} of ${counted(vpcs, "VPC")}` : counted(vpcs, "VPC");
  return [count, group.key && reachInWords(group.key)].filter(Boolean).join(" · ");
}

/** @param {Box} box */
function boxElement(box) {
  const worst = worstOf(box);
  const classes = ["node", box.kind, box.external && "external", worst?.urgency === "urgent" && "urgent"].filter(Boolean).join(" ");
  const element = button(classes, box.id, event => pick(box, event),
    isolated(titleOf(box)), html("small", "detail", detailOf(box)), worst ? pillOn(box, worst) : contextOf(box));
  const lines = pathsAmong(box.edges).filter(edge => !isMembership(edge)).length;
  if (lines > 0 && box.kind === "vpc") element.prepend(html("small", "degree", `↔${lines}`));
  const zoneLinks = zoneLinksAmong(box.edges).length;
  element.title = [box.name, referenceOf(box), lines > 0 && counted(lines, "line"), zoneLinks > 0 && counted(zoneLinks, "zone link")].filter(Boolean).join("\n");
  boxElements.set(box, element);
  return element;
}

/** A zone's label counts its links, since one bad link leaves the zone itself sound. @param {Box} box @param {Concern} worst */
function pillOn(box, worst) {
  if (!isZone(box)) return pillFor(worst);
  const alike = box.edges.filter(edge => worstOf(edge)?.kind === worst.kind);
  return toned(html("span", "pill", `${alike.length} ${inWords(worst.kind)}`), colourOf(worst));
}

/** @param {Box} box */
function detailOf(box) {
  if (box.kind === "principal") return box.name ? box.id : "shared subnets";
  if (box.kind === "gateway") return box.region;
  if (isZone(box)) return counted(box.edges.length, "zone link");
  if (box.kind === "other") return "attachment";
  if (!box.blocks) return "ranges not visible";
  return box.blocks[0] + (box.blocks.length > 1 ? ` +${box.blocks.length - 1}` : "");
}

/** @param {Box} box @returns {HTMLElement} where it is, in the terms that the grouping does not show */
function contextOf(box) {
  if (box.kind === "gateway") return html("small", "context", counted(box.edges.filter(edge => edge.connection).length, "attachment"));
  if (isZone(box) && state.by === "account") return html("small", "context", NAMES_ONLY);
  if (box.segment && state.by !== "segment") return toned(html("small", "context segment", box.segment), segmentColours.get(box.segment));
  const account = box.kind === "principal" ? undefined : names.get(box.account) ?? box.account;
  return html("small", "context", (state.by === "account" ? box.region : account) ?? "");
}
