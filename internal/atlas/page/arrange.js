// Orders cards and boxes so that the lines between them are short.

/** More items than this keep their order, which is easier to scan. */
const MAX_ARRANGED = 24;

/**
 * Swaps items of a grid while that shortens the lines.
 * @template T @param {T[]} items @param {number} columns @param {Edge[]} lines
 * @param {(item: T, box: Box) => boolean} holds @returns {T[]}
 */
function arranged(items, columns, lines, holds) {
  if (items.length > MAX_ARRANGED) return items;
  const order = [...items];
  const pairs = lines.map(edge => edge.ends.map(box => items.find(item => holds(item, box)))).filter(pair => pair.every(Boolean));
  /** @param {number} i @param {number} j */
  const distance = (i, j) => (i % columns - j % columns) ** 2 + (Math.floor(i / columns) - Math.floor(j / columns)) ** 2;
  const cost = () => pairs.reduce((sum, [a, b]) => sum + distance(order.indexOf(a), order.indexOf(b)), 0);
  let best = cost();
  for (let improved = true; improved;) {
    improved = false;
    for (const [i, j] of positionPairs(order.length)) {
      swap(order, i, j);
      if (cost() < best) {
        best = cost();
        improved = true;
      } else {
        swap(order, i, j);
      }
    }
  }
  return order;
}

/** @param {number} count @returns {Generator<number[]>} */
function* positionPairs(count) {
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < i; j++) yield [i, j];
  }
}

/** @template T @param {T[]} list @param {number} i @param {number} j */
function swap(list, i, j) {
  [list[i], list[j]] = [list[j], list[i]];
}
