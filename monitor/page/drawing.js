import { fill, html, note, svg, update } from "./dom.js";
import { cardFace, chipFace, classes, linkFace } from "./faces.js";
import * as format from "./format.js";
import { chip, place } from "./layout.js";
import { Viewport } from "./viewport.js";

// Laying out more stages than this would hold the page up for many seconds.
const mostStages = 600;

// A stage's colour tells its family.
function familyOf(stage, graph) {
  if (!stage.inputs) return "source";
  if (!graph.links.some((link) => link.from === stage.id)) return "target";
  if (/Lookup|Join|Merge/.test(stage.kind)) return "match";
  return /Aggregator|Sort|Window|Duplicates|Shortlist/.test(stage.kind) ? "group" : "plain";
}

const arrow = () =>
  svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0.5 8,4 0,7.5z" }));

const legend = () =>
  html("p", { class: "legend" }, html("i"), "rows", html("i", { class: "reference" }), "reference", html("i", { class: "table" }), "lookup table");

// Drawing is a job's graph on the page. It is laid out once, and then only its figures change.
export class Drawing {
  constructor(canvas, graph, choose) {
    if (graph.stages.length > mostStages) {
      fill(canvas, note(`This job has ${format.count(graph.stages.length)} stages, which is too many to draw.`));
      return;
    }
    const frame = svg("svg", { tabindex: 0, role: "group", "aria-label": "The job’s stages. Tab chooses one, arrows pan, plus and minus zoom, 0 fits." });
    const foot = html("footer", {}, legend());
    fill(canvas, frame, foot);
    this.places = place(graph, frame.getBoundingClientRect());
    this.links = svg("g");
    this.stages = graph.stages.map((stage) => this.#stage(stage, choose));
    const content = svg("g", {}, this.links, this.stages);
    fill(frame, svg("defs", {}, arrow()), content);
    this.viewport = new Viewport(frame, content, this.places);
    foot.append(this.viewport.controls());
    this.viewport.fit();
  }

  #stage({ id }, choose) {
    const { x, y, width, height } = this.places.stages[id];
    const onfocus = ({ target }) => {
      choose(id);
      if (target.matches(":focus-visible")) this.reveal(id);
    };
    return svg("g", { transform: `translate(${x - width / 2} ${y - height / 2})`, tabindex: 0, role: "button", onfocus, ondblclick: () => this.reveal(id) });
  }

  show(graph, chosen) {
    if (!this.places) return;
    update(this.links, graph.links.map((link, i) => this.places.links[i] && linkFace(link, this.places.links[i], graph.stages[link.from].actual.bytes_moved)));
    graph.stages.forEach((stage, id) => {
      const [element, isChip] = [this.stages[id], this.places.stages[id].height === chip.height];
      const { slowest, skewed } = stage;
      element.setAttribute("class", classes({ stage: true, [familyOf(stage, graph)]: true, chip: isChip, slowest, skewed, chosen: id === chosen }));
      element.setAttribute("aria-label", `${stage.kind} ${stage.name}: ${format.count(stage.actual.rows)} rows`);
      update(element, isChip ? chipFace(stage) : cardFace(stage));
    });
  }

  reveal(id) {
    this.viewport?.reveal(this.places.stages[id]);
  }
}
