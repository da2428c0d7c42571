// A stage is skewed if its fullest partition has this many times the mean. With fewer
// rows than skewRows there are too few pieces to share out, and it costs nothing.
const skewFrom = 1.5;
const skewRows = 100_000;

export const loadOf = (partition) => Math.max(partition.rows_in, partition.rows_out);

// flagsOf lists what stands out about a stage, as [class, text] pairs.
export const flagsOf = (stage) =>
  [stage.slowest && ["slowest", "slowest"], stage.skewed && ["skewed", `skew ${stage.actual.skew.toFixed(1)}×`]].filter(Boolean);

// read adds to a job's graph what the page shows and the server does not send: each link's
// rate since the reading before, and which stages are skewed or slowest.
export function read(graph, running, before) {
  const seconds = (graph.elapsed_ms - (before?.elapsed_ms ?? 0)) / 1000;
  graph.links.forEach((link, i) => {
    const old = before?.links[i];
    link.rate = !running ? 0 : seconds > 0 ? (link.rows - (old?.rows ?? 0)) / seconds : (old?.rate ?? 0);
  });
  graph.byTime = graph.stages.toSorted((a, b) => b.actual.time_ms - a.actual.time_ms);
  for (const stage of graph.stages) {
    stage.slowest = stage === graph.byTime[0] && stage.actual.time_ms > 0;
    stage.skewed = stage.actual.skew >= skewFrom && Math.max(...stage.partitions.map(loadOf)) >= skewRows;
  }
  return graph;
}
