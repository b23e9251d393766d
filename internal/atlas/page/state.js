// Keeps the search, the view and the choice in the address, and where the user was in the history.

/** @typedef {{q: string, view: string, by: Grouping, chosen: string, hide: string}} State */

/**
 * @typedef {object} Spot what an entry of the history holds besides its address
 * @property {number} [escape] how many entries back Escape leads
 * @property {number} [stage] how far the drawing was scrolled
 * @property {number} [panel] how far the panel was scrolled
 * @property {string} [focus] the key of what had the focus
 * @property {string[]} [unfolded]
 */

/** @type {State} */
const DEFAULTS = {q: "", view: "map", by: segments.size > 0 ? "segment" : "account", chosen: "", hide: ""};
/** @type {State} */
let state = {...DEFAULTS};
/** The keys of the cards and lists that the user has had shown in full. */
let unfolded = /** @type {Set<string>} */ (new Set());
/** Set until the history has moved, so that a second Escape cannot lead off the page. */
let leaving = false;
/** Browsers forget all but the last 50 entries or so. */
const MAX_ESCAPE = 30;

/** @returns {Spot} */
const currentSpot = () => history.state ?? {};
const isSearching = () => state.q.trim() !== "";
const chosenThing = () => things.get(state.chosen);

/** @returns {State} */
function readAddress() {
  const params = new URLSearchParams(location.hash.slice(1));
  const by = GROUPINGS.find(grouping => grouping === params.get("by")) ?? DEFAULTS.by;
  const view = params.get("view") === "reach" ? "reach" : "map";
  return {q: params.get("q") ?? "", view, by, chosen: params.get("chosen") ?? "", hide: params.get("hide") ?? ""};
}

function addressOfState() {
  const keys = /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS));
  return "#" + new URLSearchParams(keys.filter(key => state[key] !== DEFAULTS[key]).map(key => [key, state[key]]));
}

/**
 * Adds an entry to the history, after noting in the present one where the user is.
 * @param {Partial<State>} change @param {number} [escape]
 */
function go(change, escape = 0) {
  const focus = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset.key;
  const spot = {stage: byId("stage").scrollTop, panel: byId("panel").scrollTop, focus, unfolded: [...unfolded]};
  history.replaceState({...currentSpot(), ...spot}, "");
  leaving = false; // a new entry may cancel a move that is under way
  state = {...state, ...change};
  history.pushState({escape}, "", addressOfState());
  render();
}

/** Changes the present entry, so that typing a word does not add one for each letter. @param {Partial<State>} change */
function amend(change) {
  state = {...state, ...change};
  history.replaceState({}, "", addressOfState());
  render();
}

/** Shows the entry that the history is at. */
function arrive() {
  const spot = currentSpot();
  leaving = false;
  state = readAddress();
  unfolded = new Set(spot.unfolded ?? unfolded);
  render();
  if (spot.stage === undefined) {
    revealChosen();
    return;
  }
  byId("stage").scrollTop = spot.stage;
  byId("panel").scrollTop = spot.panel;
  if (spot.focus) byKey(spot.focus)?.focus({preventScroll: true});
}

/** Chooses from the panel or the search. Escape then leads one step back. @param {Thing} thing */
function follow(thing) {
  if (thing !== chosenThing()) go({chosen: thing.id, view: viewFor(thing), by: thing.type === "group" ? thing.by : state.by}, 1);
  byId("panel").focus();
  revealChosen();
}

/**
 * Chooses on the drawing. However many things are chosen there in a row, Escape leads to before the first.
 * @param {Thing} thing @param {MouseEvent} event
 */
function pick(thing, event) {
  const earlier = currentSpot().escape ?? 0;
  const escapeIsUnknown = state.chosen !== "" && earlier === 0;
  if (thing !== chosenThing()) holdingStill(thing, () => go({chosen: thing.id}, escapeIsUnknown ? 0 : earlier + 1));
  const byKeyboard = event.detail === 0;
  if (byKeyboard) byId("panel").focus();
}

/** Keeps a box where it is on the screen, while others appear above it. @param {Thing} thing @param {() => void} change */
function holdingStill(thing, change) {
  const offset = () => byKey(thing.id)?.getBoundingClientRect().top ?? 0;
  const before = offset();
  change();
  byId("stage").scrollTop += offset() - before;
}

/** @param {Thing} thing */
const viewFor = thing => thing.type === "cell" ? "reach" : "map";

/** Leaves the choice, or else the search. */
function leave() {
  if (leaving) return;
  const steps = currentSpot().escape ?? 0;
  if (state.chosen && steps > 0 && steps <= MAX_ESCAPE) {
    leaving = true;
    history.go(-steps);
  } else if (state.chosen) {
    go({chosen: ""});
  } else if (state.q) {
    go({q: ""});
  }
}

/** @param {string} key */
function toggleFold(key) {
  if (!unfolded.delete(key)) unfolded.add(key);
  render();
}
