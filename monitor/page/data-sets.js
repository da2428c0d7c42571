import { html, meter, note, table, update } from "./dom.js";
import * as format from "./format.js";

const everyMS = 5000;

const code = (text) => (text ? html("code", {}, text) : html("span", { class: "quiet" }, "none"));

const columns = (largest) => [
  { title: "Data set", class: "name", cell: (d) => [html("span", { class: "quiet" }, `${d.schema}.`), html("b", {}, d.name)] },
  { title: "Partitioned by", class: "name", cell: (d) => [code(d.partition_by), d.buckets > 0 && ` in ${d.buckets} buckets`] },
  { title: "Sorted by", class: "name", cell: (d) => [code(d.sort_by), d.sort_by && !d.sorted && " (not yet in order)"] },
  { title: "Segments", class: "number", cell: (d) => format.count(d.segments) },
  { title: "Rows", class: "number", cell: (d) => format.count(d.rows) },
  { title: "Size", class: "number", cell: (d) => format.bytes(d.bytes) },
  { title: "", class: "narrow optional", cell: (d) => meter(d.bytes, largest, "Size beside the largest") },
];

export function dataSetsView(databases, poll) {
  const database = html("select", { onchange: () => poll(view) }, databases.map((name) => html("option", { value: name }, name)));
  const list = html("div", { id: "data-sets", class: "card list" });
  const view = {
    title: "Data sets",
    section: "data-sets",
    element: html("div", { class: "sheet" }, html("header", {}, html("h1", {}, "Data sets"), html("label", {}, "Database ", database)), list),
    path: () => `data-sets?database=${encodeURIComponent(database.value)}`,
    show(sets) {
      sets.sort((a, b) => b.bytes - a.bytes);
      update(list, sets.length ? table(columns(sets[0].bytes), sets) : note("This database has no table that you may read."));
      return everyMS;
    },
  };
  return view;
}
