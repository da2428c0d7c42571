// The panel beside a job's graph.
import { facts, html, meter, table } from "./dom.js";
import * as format from "./format.js";
import { flagsOf, loadOf } from "./reading.js";

const listedStages = 5;

const section = (key, title, ...children) => html("section", { "data-key": key, id: key }, html("h2", {}, title), children);

const flags = (stage) => flagsOf(stage).map(([kind, text]) => html("span", { class: `flag ${kind}` }, text));

function partitions(stage) {
  const fullest = Math.max(...stage.partitions.map(loadOf));
  return table([
    { title: "Node", cell: (i) => stage.nodes[i] },
    { title: "", cell: (i) => meter(loadOf(stage.partitions[i]), fullest, "Rows beside the fullest partition") },
    { title: "In", class: "number", cell: (i) => format.roughly(stage.partitions[i].rows_in) },
    { title: "Out", class: "number", cell: (i) => format.roughly(stage.partitions[i].rows_out) },
    { title: "Time", class: "number", cell: (i) => format.duration(stage.partitions[i].time_ms) },
  ], [...stage.partitions.keys()]);
}

function details(stage) {
  const { actual } = stage;
  return section("stage", [stage.name, flags(stage)],
    facts([
      ["Stage", stage.kind],
      ["Rows", format.count(actual.rows)],
      ["Estimate", format.count(stage.estimated_rows)],
      ["Time", format.duration(actual.time_ms)],
      ["Memory", format.bytes(actual.memory_bytes)],
      ["Spilled", format.bytes(actual.spilled_bytes)],
      ["Hosts", actual.hosts?.join(", ")],
      ["Between hosts", actual.bytes_moved && format.bytes(actual.bytes_moved)],
    ]),
    partitions(stage),
    stage.settings && html("pre", {}, stage.settings.join("\n")));
}

function slowest(graph, reveal) {
  const listed = graph.byTime.filter((stage, i) => i < listedStages || stage.skewed);
  return section("times", "Where the time goes", table([
    { title: "Stage", class: "name", cell: (s) => html("button", { class: "link", type: "button", onclick: () => reveal(s.id) }, s.name) },
    { title: "", cell: (s) => s.skewed ? flags({ ...s, slowest: false }) : meter(s.actual.time_ms, listed[0].actual.time_ms, "Time beside the slowest") },
    { title: "Time", class: "number", cell: (s) => format.duration(s.actual.time_ms) },
  ], listed, (s) => s.id));
}

const advice = (all) => section("advice", "Advice", all.map((a) => [html("p", {}, a.reason), html("pre", {}, a.statement)]));

const reasons = (decisions) =>
  section("reasons", "The optimizer’s reasons", html("ul", {}, decisions.map((d) =>
    html("li", {}, html("b", {}, d.subject), html("span", { class: "quiet" }, ` R${d.rule} `), d.reason))));

export function panel(job, stage, reveal) {
  const { graph } = job;
  return [
    graph && [details(stage), slowest(graph, reveal), graph.advice.length > 0 && advice(graph.advice)],
    section("statement", "Statement", html("pre", { tabindex: 0 }, job.statement)),
    graph?.decisions.length > 0 && reasons(graph.decisions),
  ];
}
