// What is drawn for one stage or link. Text of class "near" gives way to "distant" when zoomed out.
import { svg } from "./dom.js";
import * as format from "./format.js";
import { card, chip } from "./layout.js";
import { flagsOf, loadOf } from "./reading.js";

const pad = 11;
const barsWidth = 30;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const family = getComputedStyle(document.body).fontFamily;

export const classes = (all) => Object.keys(all).filter((name) => all[name]).join(" ");

const phrase = (...parts) => parts.filter(Boolean).join(" · ");

// fitted is text of at most a width. It shrinks as far as the least size, and is then cut short.
function fitted(text, width, { size, least = size, weight = 400, ...attributes }) {
  ruler.font = `${weight} ${size}px ${family}`;
  const shrunk = Math.max(least, Math.min(size, (size * width) / ruler.measureText(text).width));
  const letters = [...text];
  let shown = text;
  while (letters.length > 0 && (ruler.measureText(shown).width * shrunk) / size > width + 1) {
    letters.pop();
    shown = `${letters.join("")}…`;
  }
  return svg("text", { ...attributes, "font-size": shrunk, "font-weight": weight }, shown);
}

// partitionBars has a bar for the rows of each partition.
function partitionBars(stage) {
  const loads = stage.partitions.map(loadOf);
  const [fullest, tall, each] = [Math.max(...loads, 1), 14, Math.min(7, barsWidth / loads.length)];
  return loads.length > 1 && loads.map((load, i) => {
    const height = Math.max(1, (tall * load) / fullest);
    return svg("rect", { class: "partition", x: card.width - pad + 3 - (loads.length - i) * each, y: 24 - height, width: each * 0.75, height });
  });
}

function flags(stage, right, y) {
  let x = right;
  return flagsOf(stage).map(([kind, text]) => {
    const width = text.length * 6.4 + 12;
    x -= width + 4;
    return svg("g", { class: `flag ${kind}`, transform: `translate(${x} ${y})` },
      svg("rect", { width, height: 16, rx: 8 }), svg("text", { x: width / 2, y: 11.5 }, text));
  });
}

const held = ({ spilled_bytes: spilled, memory_bytes: memory }) =>
  (spilled > 0 ? `${format.bytes(spilled)} spilled` : memory > 0 && format.bytes(memory));

const smallPrint = (stage) => classes({ small: true, spill: stage.actual.spilled_bytes > 0 });

const rowsOf = (rows) => (rows < 1e9 ? format.count(rows) : format.roughly(rows));

export function cardFace(stage) {
  const { actual, nodes } = stage;
  const width = card.width - 2 * pad;
  const kind = phrase(nodes.length > 1 ? `${stage.kind} × ${nodes.length}` : stage.kind, actual.hosts?.join(", "));
  return [
    svg("title", {}, `${stage.kind} ${stage.name}`),
    svg("rect", { class: "box", ...card, rx: 9 }),
    svg("g", { class: "near" },
      fitted(kind, width - (nodes.length > 1 ? barsWidth : 0), { class: "kind", size: 11, least: 9.5, x: pad, y: 17 }),
      fitted(stage.name, width, { size: 13.5, least: 11, weight: 600, x: pad, y: 34 }),
      fitted(phrase(format.duration(actual.time_ms), held(actual)), width, { class: smallPrint(stage), size: 11, least: 9.5, x: pad, y: 50 }),
      partitionBars(stage)),
    fitted(stage.name, card.width - 10, { class: "distant", size: 22, least: 15, weight: 500, x: card.width / 2, y: card.height / 2 + 7 }),
    flags(stage, card.width + 10, card.height - 6),
  ];
}

export function chipFace(stage) {
  const { actual } = stage;
  const centre = { x: chip.width / 2, y: chip.height / 2 + 4 };
  return [
    svg("title", {}, `${stage.name}: a Lookup’s table of ${format.count(actual.rows)} rows`),
    svg("rect", { class: "box", ...chip, rx: chip.height / 2 }),
    fitted(phrase(actual.rows === 1 ? "1 row" : `${format.roughly(actual.rows)} rows`, held(actual)), chip.width - 12, { class: `near ${smallPrint(stage)}`, size: 11, least: 8, ...centre }),
    fitted(format.roughly(actual.rows), chip.width, { class: "distant", size: 17, ...centre, y: centre.y + 2 }),
    flags(stage, chip.width + 50, -12),
  ];
}

export function linkFace(link, { path, x, y, chip: table }, bytesMoved) {
  const below = phrase(link.rate > 0 && format.rate(link.rate), link.method, bytesMoved && format.bytes(bytesMoved));
  return svg("g", { class: classes({ link: true, reference: link.reference || table !== undefined, flowing: link.rate > 0 }) },
    svg("title", {}, `${format.count(link.rows)} rows`),
    svg("path", { d: path, "stroke-width": 1.5 + Math.log10(link.rows + 1) / 4, "marker-end": "url(#arrow)" }),
    table === undefined && [
      svg("rect", { x: x - 6, y: y - (below ? 15 : 9), width: 12, height: below ? 26 : 15 }),
      svg("text", { class: "rows", x, y: y + (below ? -4 : 2), "data-rows": link.rows }, rowsOf(link.rows)),
      svg("text", { class: "small near", x, y: y + 8 }, below),
    ]);
}
