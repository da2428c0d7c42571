// The shapes of links, as SVG path data. Each follows a command that takes a point.

const corner = 10;
const inset = 14;

const at = ({ x, y }) => `${x},${y}`;

// port is where a link meets a box: on the side that faces it, and a little towards its next point.
function port(box, side, next, across) {
  const towards = (axis, length) => {
    const reach = Math.max(length / 2 - inset, 0);
    return box[axis] + Math.min(Math.max((next[axis] - box[axis]) / 5, -reach), reach);
  };
  return across
    ? { x: box.x + (side * box.width) / 2, y: towards("y", box.height) }
    : { x: towards("x", box.width), y: box.y + (side * box.height) / 2 };
}

// curve goes from box to box through some points, meeting each in the direction of the flow.
export function curve(from, through, to, across) {
  const points = [port(from, 1, through[0], across), ...through, port(to, -1, through.at(-1), across)];
  return points.map((b, i) => {
    if (i === 0) return at(b);
    const a = points[i - 1];
    const [x, y] = [(a.x + b.x) / 2, (a.y + b.y) / 2];
    return across ? `C${x},${a.y} ${x},${b.y} ${at(b)}` : `C${a.x},${y} ${b.x},${y} ${at(b)}`;
  }).join("");
}

// detour goes from the foot of one column down to bottom, up a gutter, and along top towards the head of another.
export function detour(from, bottom, gutter, top, to) {
  const turn = (x, y, [inX, inY], [outX, outY]) =>
    `L${x - inX * corner},${y - inY * corner} Q${x},${y} ${x + outX * corner},${y + outY * corner}`;
  const [down, right, up] = [[0, 1], [1, 0], [0, -1]];
  return `${turn(from.x, bottom, down, right)}${turn(gutter, bottom, right, up)}${turn(gutter, top, up, right)}${turn(to.x, top, right, down)}L`;
}
