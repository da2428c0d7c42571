import { html, meter, note, table, update } from "./dom.js";
import * as format from "./format.js";

const everyMS = 1000;
const canceled = "57014";

export function stateOf(job) {
  const state = job.sqlstate === canceled ? "canceled" : job.state;
  return html("span", { class: `state ${state}` }, state);
}

const columns = [
  { title: "Job", class: "id", cell: (j) => String(j.id) },
  { title: "State", class: "narrow", cell: stateOf },
  { title: "Statement", class: "statement", cell: (j) => html("a", { href: `#/jobs/${j.id}` }, j.statement || "(none)") },
  { title: "User", class: "name", cell: (j) => j.user },
  { title: "Application", class: "name optional", cell: (j) => j.application },
  { title: "Started", class: "narrow optional", cell: (j) => format.moment(j.started) },
  { title: "Time", class: "number narrow", cell: (j) => format.duration(j.elapsed_ns / 1e6) },
];
const progress = { title: "Input read", class: "number narrow", cell: (j) => meter(j.progress, 1, "Input read") };
const rows = { title: "Rows", class: "number narrow", cell: (j) => j.state === "finished" && format.count(j.rows) };

export function jobsView(poll) {
  const find = html("input", { type: "search", placeholder: "Find by statement or user", "aria-label": "Find jobs", oninput: () => poll(view) });
  const running = html("div", { id: "running", class: "card list" });
  const ended = html("div", { id: "history", class: "card list" });
  const list = (jobs, last, none) => (jobs.length ? table([...columns, last], jobs, (j) => j.id) : note(find.value ? "No job matches." : none));
  const view = {
    title: "Jobs",
    section: "jobs",
    element: html("div", { class: "sheet" }, html("header", {}, html("h1", {}, "Running"), find), running, html("h1", {}, "History"), ended),
    path: () => `jobs?find=${encodeURIComponent(find.value)}`,
    show(jobs) {
      update(running, list(jobs.running, progress, "No job is running."));
      update(ended, list(jobs.ended, rows, "No job has ended since the server started."));
      return everyMS;
    },
  };
  return view;
}
