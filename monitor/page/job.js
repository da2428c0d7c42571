import { post } from "./api.js";
import { facts, fill, html, meter, note, update } from "./dom.js";
import * as format from "./format.js";
import { Drawing } from "./drawing.js";
import { stateOf } from "./jobs.js";
import { panel } from "./panel.js";
import { read } from "./reading.js";

const everyMS = 250;

function summary(job) {
  const total = (name) => job.graph?.stages.reduce((sum, s) => sum + (s.actual[name] ?? 0), 0);
  const spilled = total("spilled_bytes") ?? job.spilled_bytes;
  const moved = total("bytes_moved");
  return facts([
    ["Time", format.duration(job.elapsed_ns / 1e6)],
    ["Rows", job.state === "finished" && format.count(job.rows)],
    ["Input read", job.state === "running" && job.graph && meter(job.progress, 1, "Input read")],
    ["Players", job.graph && String(job.graph.processes.players)],
    ["Memory", job.graph && format.bytes(total("memory_bytes"))],
    ["Spilled", spilled > 0 && format.bytes(spilled)],
    ["Between hosts", moved > 0 && format.bytes(moved)],
    ["User", job.user],
    ["Database", job.database],
    ["Started", format.moment(job.started)],
  ]);
}

export function jobView(id) {
  const head = html("div", { class: "job-summary" });
  const problem = html("p", { class: "problem", role: "alert" });
  const cancel = html("button", { id: "cancel", class: "danger", type: "button", hidden: true, onclick: askToCancel }, "Cancel job");
  const canvas = html("div", { class: "canvas" });
  const side = html("aside", { "aria-label": "Details" });
  let job, drawing, chosen;

  function askToCancel() {
    cancel.disabled = true;
    post(`jobs/${id}/cancel`).then(() => fill(cancel, "Canceling…"), (error) => {
      cancel.disabled = false;
      fill(problem, error.message);
    });
  }

  function choose(stage) {
    chosen = stage;
    draw();
  }

  function draw() {
    const stage = job.graph && (job.graph.stages[chosen] ?? job.graph.byTime[0]);
    update(head, html("h1", {}, `Job ${id}`), stateOf(job), summary(job));
    update(side, panel(job, stage, (next) => { choose(next); drawing.reveal(next); }));
    cancel.hidden = !job.may_cancel;
    if (job.error) update(problem, `${job.error} (SQLSTATE ${job.sqlstate})`);
    if (!job.graph) return update(canvas, note("No graph was kept: apt_no_jobmon was on, or the job was brief and many have run since."));
    drawing ??= new Drawing(canvas, job.graph, choose);
    drawing.show(job.graph, chosen);
  }

  return {
    title: `Job ${id}`,
    section: "jobs",
    element: html("div", { class: "job" }, html("header", {}, head, cancel, problem), canvas, side),
    path: () => `jobs/${id}`,
    show(latest) {
      const running = latest.state === "running";
      job = { ...latest, graph: latest.graph && read(latest.graph, running, job?.graph) };
      draw();
      return running ? everyMS : undefined;
    },
  };
}
