// Where a job's stages and links go. dagre places them; a job that is too long for the
// screen is cut into columns, like a newspaper's, and dagre places each.
import { Graph, layout } from "./lib/dagre.js";
import { curve, detour } from "./paths.js";

export const card = { width: 168, height: 58 };
// A Lookup's table is drawn as a chip on its reference link.
export const chip = { width: 112, height: 22 };
const label = { width: 72, height: 22 };
const margin = 22;
const gutter = 34;
const laneWidth = 6;
const lanes = 3;
// A job that fits at this scale is not cut into columns.
const readable = 0.7;
const fewestRanks = 4;

// outline returns the stages that get a card, and the edges between those.
function outline(graph) {
  const tables = new Map(graph.links.filter((link) => link.method === "entire").map((link) => [link.from, link.to]));
  const edges = graph.links.map(({ from, to }, link) => ({ link, from, to: tables.get(to) ?? to, chip: tables.has(to) ? to : undefined }));
  return { cards: graph.stages.map((stage) => stage.id).filter((id) => !tables.has(id)), edges: edges.filter((edge) => !tables.has(edge.from)) };
}

// arrange lays out some cards and their edges. An edge to or from another card ends at a bare point.
// The main flow runs straight only if stages are aligned to its side, so both are tried.
function arrange(cards, edges, rankdir, span = () => 1) {
  const [left, right] = ["UL", "UR"].map((align) => arrangeAligned(cards, edges, { rankdir, align }, span));
  return right.width * right.height < left.width * left.height ? right : left;
}

function arrangeAligned(cards, edges, direction, span) {
  const g = new Graph({ multigraph: true });
  g.setGraph({ ...direction, nodesep: 16, edgesep: 8, ranksep: 30 });
  cards.forEach((id) => g.setNode(String(id), { ...card }));
  const end = (id, edge) => {
    if (g.hasNode(String(id))) return String(id);
    g.setNode(`end of ${edge.link}`, { width: 1, height: 1 });
    return `end of ${edge.link}`;
  };
  const names = edges.map((edge) => {
    const name = { v: end(edge.from, edge), w: end(edge.to, edge), name: String(edge.link) };
    const size = !g.hasNode(String(edge.to)) ? { width: 1, height: 1 } : edge.chip === undefined ? label : chip;
    g.setEdge(name, { ...size, labelpos: "c", minlen: span(edge) });
    return name;
  });
  layout(g);
  return {
    width: g.graph().width,
    height: g.graph().height,
    cards: new Map(cards.map((id) => [id, g.node(String(id))])),
    routes: new Map(names.map((name, i) => [edges[i], { ...g.edge(name), from: g.node(name.v), to: g.node(name.w) }])),
  };
}

// assemble sets arranged parts side by side, and joins up the edges that pass between them.
function assemble(parts, rankdir) {
  const top = margin + (parts.length > 1 ? lanes * laneWidth : 0);
  const places = { stages: [], links: [], height: 2 * top + Math.max(...parts.map((part) => part.height)) };
  let left = margin;
  let detours = 0;
  for (const part of parts) {
    const moved = (box) => ({ ...box, x: box.x + left, y: box.y + top });
    part.cards.forEach((box, id) => (places.stages[id] = moved(box)));
    part.routes.forEach((route, edge) => {
      const [from, to, { x, y }] = [route.from, route.to, route].map(moved);
      const begun = places.links[edge.link];
      const lane = begun && (detours++ % lanes) * laneWidth;
      const start = begun ? begun.path + detour(begun.end, begun.turn.y + lane, begun.turn.x - lane, top - 14 - lane, from) : "M";
      const path = start + curve(from, route.points.slice(1, -1).map(moved), to, rankdir === "LR");
      places.links[edge.link] = { path, x, y, chip: edge.chip, end: to, turn: { x: left + part.width + gutter / 2 + laneWidth, y: top + part.height + 12 } };
      if (edge.chip !== undefined) places.stages[edge.chip] = { x, y, ...chip };
    });
    left += part.width + gutter;
  }
  return { ...places, width: left - gutter + margin };
}

// cutsOf returns the rank that starts each column after the first: near its share, where few edges pass.
function cutsOf(edges, rank, ranks, columns) {
  const passing = (cut) => edges.filter(({ from, to }) => rank.get(from) < cut && rank.get(to) >= cut).length;
  return Array.from({ length: columns - 1 }, (_, i) => {
    const even = Math.round(((i + 1) * ranks) / columns);
    return [even, even - 1, even + 1].toSorted((a, b) => passing(a) - passing(b))[0];
  });
}

function inColumns({ cards, edges }, rank, ranks, columns) {
  const fed = new Set(edges.map((edge) => edge.to));
  const cuts = cutsOf(edges.filter((edge) => fed.has(edge.from)), rank, ranks, columns);
  // A source goes with the stage that reads it.
  const anchor = (id) => (fed.has(id) ? id : (edges.find((edge) => edge.from === id)?.to ?? id));
  const column = new Map(cards.map((id) => [id, cuts.filter((cut) => cut <= rank.get(anchor(id))).length]));
  const parts = Array.from({ length: columns }, (_, i) => {
    const own = (id) => column.get(id) === i;
    const ownRanks = cards.filter(own).map((id) => rank.get(id));
    // Bare ends reach the column's first or last rank, where nothing is in a detour's way.
    const span = ({ from, to }) => Math.max(1, (own(to) ? rank.get(to) : Math.max(...ownRanks)) - (own(from) ? rank.get(from) : Math.min(...ownRanks)));
    return arrange(cards.filter(own), edges.filter(({ from, to }) => own(from) || own(to)), "TB", span);
  });
  return assemble(parts, "TB");
}

// place returns the layout that can be drawn largest in a space: a box for each stage, and
// for each link that is drawn, its path and the centre of its label.
export function place(graph, space) {
  const job = outline(graph);
  const scale = ({ width, height }) => Math.min(space.width / width, space.height / height, 1);
  const down = arrange(job.cards, job.edges, "TB");
  const choices = [assemble([arrange(job.cards, job.edges, "LR")], "LR"), assemble([down], "TB")];
  const levels = [...new Set([...down.cards.values()].map((box) => box.y))].sort((a, b) => a - b);
  const rank = new Map(job.cards.map((id) => [id, levels.indexOf(down.cards.get(id).y)]));
  const tooTall = ({ width, height }) => space.height / height < Math.min(space.width / width, readable);
  for (let columns = 2; columns * fewestRanks <= levels.length && tooTall(choices.at(-1)); columns = Math.ceil(columns * 1.2)) {
    choices.push(inColumns(job, rank, levels.length, columns));
  }
  return choices.reduce((best, next) => (scale(next) > scale(best) ? next : best));
}
