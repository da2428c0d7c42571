import { fill, html, note, svg, update } from "./dom.js";
import * as format from "./format.js";
import { card, place } from "./layout.js";
import { loadOf } from "./reading.js";
import { Viewport } from "./viewport.js";

// Laying out more stages than this would hold the page up for many seconds.
const mostStages = 600;
const pad = 12;

// A stage's colour tells its family.
function familyOf(stage, graph) {
  if (!stage.inputs) return "source";
  if (!graph.links.some((link) => link.from === stage.id)) return "target";
  if (/Lookup|Join|Merge/.test(stage.kind)) return "match";
  return /Aggregator|Sort|Window|Duplicates|Shortlist/.test(stage.kind) ? "group" : "plain";
}

const classes = (all) => Object.keys(all).filter((name) => all[name]).join(" ");

// curve passes through a link's points, leaving and reaching each in the direction of the flow.
function curve(points, across) {
  return points.map((to, i) => {
    if (i === 0) return `M${to.x},${to.y}`;
    const from = points[i - 1];
    const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
    return across ? `C${x},${from.y} ${x},${to.y} ${to.x},${to.y}` : `C${from.x},${y} ${to.x},${y} ${to.x},${to.y}`;
  }).join("");
}

// partitionBars has a bar for the rows of each partition.
function partitionBars(stage) {
  const loads = stage.partitions.map(loadOf);
  const [fullest, tall, each] = [Math.max(...loads, 1), 14, Math.min(7, 40 / loads.length)];
  return loads.length > 1 && loads.map((load, i) => {
    const height = Math.max(1, (tall * load) / fullest);
    return svg("rect", { class: "partition", x: card.width - pad - (loads.length - i) * each, y: card.height - 9 - height, width: each * 0.75, height });
  });
}

function flag(text, kind, x) {
  const width = text.length * 6.6 + 12;
  return svg("g", { class: `flag ${kind}`, transform: `translate(${x(width)} -9)` },
    svg("rect", { width, height: 16, rx: 8 }), svg("text", { x: width / 2, y: 11.5 }, text));
}

function face(stage) {
  const { actual } = stage;
  const held = actual.spilled_bytes ? `${format.bytes(actual.spilled_bytes)} spilled` : actual.memory_bytes > 0 && format.bytes(actual.memory_bytes);
  const place = actual.hosts ? `on ${actual.hosts.join(", ")}` : stage.nodes.length > 1 && `× ${stage.nodes.length}`;
  return [
    svg("title", {}, `${stage.kind} ${stage.name}`),
    svg("rect", { class: "box", ...card, rx: 9 }),
    svg("g", { class: "near" },
      svg("text", { class: "kind", x: pad, y: 18 }, format.clip([stage.kind, place].filter(Boolean).join(" "), 26)),
      svg("text", { class: "title", x: pad, y: 35 }, format.clip(stage.name, 20)),
      svg("text", { class: classes({ small: true, spill: actual.spilled_bytes }), x: pad, y: 52 },
        [format.duration(actual.time_ms), held].filter(Boolean).join(" · ")),
      partitionBars(stage)),
    svg("text", { class: "distant", x: card.width / 2, y: card.height / 2 + 7 }, format.clip(stage.name, 14)),
    stage.slowest && flag("slowest", "slowest", (width) => card.width - width - 8),
    stage.skewed && flag(`skew ${actual.skew.toFixed(1)}×`, "skewed", (width) => card.width - width - (stage.slowest ? 70 : 8)),
  ];
}

// Drawing is a job's graph on the page. It is laid out once, and then only its figures change.
export class Drawing {
  constructor(canvas, graph, choose) {
    if (graph.stages.length > mostStages) {
      fill(canvas, note(`This job has ${format.count(graph.stages.length)} stages, which is too many to draw.`));
      return;
    }
    this.places = place(graph, canvas.getBoundingClientRect());
    this.links = svg("g");
    this.stages = graph.stages.map((stage) => this.#stage(stage, choose));
    const content = svg("g", {}, this.links, this.stages);
    const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" },
      svg("path", { d: "M0,0.5 8,4 0,7.5z" }));
    const frame = svg("svg", { tabindex: 0, role: "group", "aria-label": "The job’s stages. Tab chooses one, arrows pan, plus and minus zoom, 0 fits." },
      svg("defs", {}, arrow), content);
    this.viewport = new Viewport(frame, content, this.places);
    fill(canvas, frame, this.viewport.controls(),
      html("p", { class: "legend" }, html("i", {}), "rows", html("i", { class: "reference" }), "reference"));
    this.viewport.fit();
  }

  #stage(stage, choose) {
    const { x, y } = this.places.stages[stage.id];
    const onfocus = ({ target }) => {
      choose(stage.id);
      if (target.matches(":focus-visible")) this.reveal(stage.id);
    };
    return svg("g", {
      transform: `translate(${x - card.width / 2} ${y - card.height / 2})`, tabindex: 0, role: "button", onfocus,
      ondblclick: () => this.reveal(stage.id),
    });
  }

  #link(link, i) {
    const { points, x, y } = this.places.links[i];
    const across = this.places.rankdir === "LR";
    const [from, to] = [this.places.stages[link.from], this.places.stages[link.to]];
    const inner = points.slice(1, -1);
    const near = (value, centre, length) => Math.min(Math.max(value, centre - length / 2 + 14), centre + length / 2 - 14);
    const edge = (stage, side, next) => (across
      ? { x: stage.x + (side * card.width) / 2, y: near(stage.y + (next.y - stage.y) / 8, stage.y, card.height) }
      : { x: near(stage.x + (next.x - stage.x) / 8, stage.x, card.width), y: stage.y + (side * card.height) / 2 });
    const d = curve([edge(from, 1, inner[0]), ...inner, edge(to, -1, inner.at(-1))], across);
    const below = [link.rate > 0 && format.rate(link.rate), link.method].filter(Boolean).join(" · ");
    return svg("g", { class: classes({ link: true, reference: link.reference, flowing: link.rate > 0 }) },
      svg("title", {}, `${format.count(link.rows)} rows`),
      svg("path", { d, "stroke-width": 1.2 + Math.log10(link.rows + 1) / 3, "marker-end": "url(#arrow)" }),
      svg("text", { class: "rows", x, y: y + (below ? -2 : 4), "data-rows": link.rows }, link.rows < 1e9 ? format.count(link.rows) : format.roughly(link.rows)),
      svg("text", { class: "small near", x, y: y + 10 }, below));
  }

  show(graph, chosen) {
    if (!this.places) return;
    update(this.links, graph.links.map((link, i) => this.#link(link, i)));
    graph.stages.forEach((stage, id) => {
      const element = this.stages[id];
      element.setAttribute("class", classes({ stage: true, [familyOf(stage, graph)]: true, slowest: stage.slowest, skewed: stage.skewed, chosen: id === chosen }));
      element.setAttribute("aria-label", `${stage.kind} ${stage.name}: ${format.count(stage.actual.rows)} rows`);
      update(element, face(stage));
    });
  }

  reveal(id) {
    this.viewport?.reveal(this.places.stages[id]);
  }
}
