import { Graph, layout } from "./lib/dagre.js";

export const card = { width: 176, height: 62 };
const label = { width: 76, height: 28 };
const margin = 24;

function arrange(graph, rankdir) {
  const g = new Graph({ multigraph: true });
  g.setGraph({ rankdir, nodesep: 20, edgesep: 8, ranksep: 24, marginx: margin, marginy: margin });
  graph.stages.forEach((stage) => g.setNode(String(stage.id), { ...card }));
  const names = graph.links.map((link, i) => ({ v: String(link.from), w: String(link.to), name: String(i) }));
  // The primary flow is kept straight, and references bend to meet it.
  names.forEach((name, i) => g.setEdge(name, { ...label, labelpos: "c", weight: graph.links[i].reference ? 1 : 4 }));
  layout(g);
  return { ...g.graph(), stages: graph.stages.map((stage) => g.node(String(stage.id))), links: names.map((name) => g.edge(name)) };
}

// place returns where a graph's stages and links go, flowing whichever way suits a space better.
export function place(graph, space) {
  const scale = ({ width, height }) => Math.min(space.width / width, space.height / height, 1);
  const [across, down] = ["LR", "TB"].map((direction) => arrange(graph, direction));
  return scale(across) >= scale(down) ? across : down;
}
