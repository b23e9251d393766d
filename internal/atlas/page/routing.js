// Finds a way for each line along the gaps between boxes, so that none seems to end where it does not.
// A line leaves the side of one box, runs up or down the gap beside it, crosses between two rows, and comes to the other box likewise.

/** Where lines may run: this far beside a box, this far above or below it, and this far from the middle of its side. */
const SIDE_LANES = [20, 6, 34, 15, 25];
const ROW_LANES = [12, 6, 18];
const PORTS = [0, -11, 11, -21, 21];
/** What a bend, a crossing, a lane off the middle, and each pixel shared with another line cost, in pixels of length. */
const CROSSING_COST = 50;
const LANE_COST = 30;
const BEND_COST = 25;
const SHARING_COST = 30;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{from: Point, to: Point}} Run a straight part of a line */

/** @param {Point[]} points @returns {Run[]} */
const runsOf = points => points.slice(1).map((to, i) => ({from: points[i], to}));

/** @param {Run} run */
const lengthOf = run => Math.abs(run.to.x - run.from.x) + Math.abs(run.to.y - run.from.y);

/** @param {Run} a @param {Run} b @returns {number} for how long they lie on each other */
function sharedLength(a, b) {
  const [along, across] = a.from.x === a.to.x ? /** @type {const} */ (["y", "x"]) : /** @type {const} */ (["x", "y"]);
  if (b.from[across] !== b.to[across] || Math.abs(a.from[across] - b.from[across]) > 3) return 0;
  const start = Math.max(Math.min(a.from[along], a.to[along]), Math.min(b.from[along], b.to[along]));
  const end = Math.min(Math.max(a.from[along], a.to[along]), Math.max(b.from[along], b.to[along]));
  return Math.max(0, end - start);
}

/** @param {Run} a @param {Run} b */
function crosses(a, b) {
  const [upright, level] = a.from.x === a.to.x ? [a, b] : [b, a];
  /** @param {number} value @param {number} one @param {number} other */
  const between = (value, one, other) => (value - one) * (value - other) < 0;
  return between(upright.from.x, level.from.x, level.to.x) && between(level.from.y, upright.from.y, upright.to.y);
}

/** @param {Point[]} points @returns {Point[]} without those at which the line does not turn */
function corners(points) {
  const kept = [];
  for (const point of points) {
    const before = kept.at(-2);
    const last = kept.at(-1);
    const straight = before && (before.x === last.x && last.x === point.x || before.y === last.y && last.y === point.y);
    if (straight) kept.pop();
    kept.push(point);
  }
  return kept;
}

/** @param {DOMRect} box @param {number} side -1 for left, 1 for right @param {number} lane @param {number} port */
function exitOf(box, side, lane, port) {
  const x = side < 0 ? box.left : box.right;
  const y = box.top + box.height / 2 + port;
  return [{x, y}, {x: x + side * lane, y}];
}

/**
 * @param {DOMRect} a @param {DOMRect} b
 * @param {number[]} choices for each end its side, lane and port; then which row gap to cross by, and its lane
 */
function wayBy(a, b, choices) {
  const [sideA, laneA, portA, sideB, laneB, portB, gap, rowLane] = choices;
  const [start, out] = exitOf(a, sideA, laneA, portA);
  const [end, back] = exitOf(b, sideB, laneB, portB);
  const shareGap = Math.abs(out.x - back.x) < 40;
  if (shareGap) return corners([start, out, {x: out.x, y: end.y}, end]);
  const y = [a.bottom + rowLane, a.top - rowLane, b.bottom + rowLane, b.top - rowLane][gap];
  return corners([start, out, {x: out.x, y}, {x: back.x, y}, back, end]);
}

/** @param {Point[]} way @param {Run[]} taken @param {number} width the board's */
function costOf(way, taken, width) {
  if (way.some(point => point.x < 2 || point.x > width - 2)) return Infinity;
  let cost = way.length * BEND_COST;
  for (const run of runsOf(way)) {
    cost += lengthOf(run);
    for (const other of taken) {
      const shared = sharedLength(run, other);
      if (shared > 0) cost += SHARING_COST * (shared + 10);
      if (crosses(run, other)) cost += CROSSING_COST;
    }
  }
  return cost;
}

/**
 * Tries each two sides, and for those improves one choice at a time.
 * @param {DOMRect} a @param {DOMRect} b @param {Run[]} taken @param {number} width @returns {Point[]}
 */
function route(a, b, taken, width) {
  let best = {cost: Infinity, way: wayBy(a, b, [1, SIDE_LANES[1], 0, 1, SIDE_LANES[1], 0, 0, ROW_LANES[0]])};
  for (const [sideA, sideB] of [[1, -1], [-1, 1], [1, 1], [-1, -1]]) {
    const options = [[sideA], SIDE_LANES, PORTS, [sideB], SIDE_LANES, PORTS, [0, 1, 2, 3], ROW_LANES];
    let choices = options.map(each => each[0]);
    /** @param {number[]} tried */
    const costWith = tried => costOf(wayBy(a, b, tried), taken, width) + tried.reduce((sum, choice, i) => sum + options[i].indexOf(choice) * LANE_COST, 0);
    let cost = costWith(choices);
    for (const i of [...options.keys(), ...options.keys()]) {
      for (const option of options[i]) {
        const tried = choices.map((choice, j) => j === i ? option : choice);
        const triedCost = costWith(tried);
        if (triedCost >= cost) continue;
        choices = tried;
        cost = triedCost;
      }
    }
    if (cost < best.cost) best = {cost, way: wayBy(a, b, choices)};
  }
  return best.way;
}

/** @param {Point} from @param {Point} to @param {number} distance @returns {Point} */
const toward = (from, to, distance) => ({x: from.x + Math.sign(to.x - from.x) * distance, y: from.y + Math.sign(to.y - from.y) * distance});

/** @param {Point[]} way @returns {string} an SVG path with round corners */
function pathOf(way) {
  const runs = runsOf(way);
  let path = `M${way[0].x} ${way[0].y}`;
  for (const [i, next] of runs.slice(1).entries()) {
    const radius = Math.min(8, lengthOf(runs[i]) / 2, lengthOf(next) / 2);
    const before = toward(next.from, runs[i].from, radius);
    const after = toward(next.from, next.to, radius);
    path += `L${before.x} ${before.y}Q${next.from.x} ${next.from.y} ${after.x} ${after.y}`;
  }
  return `${path}L${way.at(-1).x} ${way.at(-1).y}`;
}

/** @param {Point} spot @param {Run} run @returns {number} how far the spot is from the run, or from a box given by its diagonal */
function distanceTo(spot, {from, to}) {
  /** @param {number} value @param {number} one @param {number} other */
  const outside = (value, one, other) => Math.max(Math.min(one, other) - value, value - Math.max(one, other), 0);
  return Math.hypot(outside(spot.x, from.x, to.x), outside(spot.y, from.y, to.y));
}

/** @param {Point[]} way @param {Run[]} obstacles @returns {Point} the first place with room, from the middle of its longest run on, or else the roomiest */
function badgeSpot(way, obstacles) {
  const runs = runsOf(way).sort((a, b) => lengthOf(b) - lengthOf(a));
  const spots = runs.flatMap(run => [.5, .35, .65, .2, .8].map(share => toward(run.from, run.to, lengthOf(run) * share)));
  const room = spots.map(spot => obstacles.reduce((least, obstacle) => Math.min(least, distanceTo(spot, obstacle)), 10));
  return spots[room.indexOf(Math.max(...room))];
}

/** @param {Point} spot @returns {Run[]} a cross, which keeps later lines from running through a badge there */
const runsOver = ({x, y}) => [{from: {x: x - 9, y}, to: {x: x + 9, y}}, {from: {x, y: y - 9}, to: {x, y: y + 9}}];
