// Where the seats go around the table.

/**
 * From -1 to 1 each way, with the middle of the table at 0.
 * @typedef {{x: number, y: number}} Point
 */

const STEPS = 1440;
// A seat needs more room beside it than above it, so a step down counts for more.
const VERTICAL_WEIGHT = 1.15;

/**
 * Points at equal distances along a squarish oval, clockwise from the bottom.
 * @param {number} count
 * @param {number} width
 * @param {number} height
 * @returns {Point[]}
 */
export function railPoints(count, width, height) {
  const roundness = width > height ? 0.75 : 0.45;
  const path = [];
  let length = 0;
  let last = pointAt(0, roundness);
  for (let step = 0; step <= STEPS; step++) {
    const point = pointAt((2 * Math.PI * step) / STEPS, roundness);
    const across = (point.x - last.x) * width;
    const down = (point.y - last.y) * height * VERTICAL_WEIGHT;
    length += Math.hypot(across, down);
    path.push({ point, distance: length });
    last = point;
  }

  const points = [];
  for (let seat = 0; seat < count; seat++) {
    const index = path.findIndex(({ distance }) => distance >= (seat * length) / count);
    points.push(path[index].point);
  }
  return points;
}

/**
 * The side of the table that a point is on.
 * @param {Point} point
 */
export function sideOf({ x, y }) {
  if (Math.abs(y) > 0.8 && Math.abs(x) < 0.8) {
    return y > 0 ? "south" : "north";
  }
  return x < 0 ? "west" : "east";
}

/**
 * @param {number} angle
 * @param {number} roundness 1 is an ellipse, and 0 a rectangle.
 * @returns {Point}
 */
function pointAt(angle, roundness) {
  const bend = (/** @type {number} */ value) => Math.sign(value) * Math.abs(value) ** roundness;
  return { x: bend(-Math.sin(angle)), y: bend(Math.cos(angle)) };
}
