package monitor

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

const maxScrapes = 4

var gauges = []struct {
	name, help string
	value      func(session.Usage) int64
}{
	{"tutti_sessions", "Sessions that are open.", func(u session.Usage) int64 { return u.Sessions }},
	{"tutti_jobs_running", "Jobs that are running or waiting for memory.", func(u session.Usage) int64 {
		return u.RunningJobs
	}},
	{"tutti_job_memory_bytes", "Memory that jobs hold.", func(u session.Usage) int64 { return u.JobMemory }},
	{"tutti_job_memory_limit_bytes", "Memory that jobs may hold.", func(u session.Usage) int64 {
		return u.JobMemoryLimit
	}},
	{"tutti_cache_bytes", "Decoded chunks in the cache.", func(u session.Usage) int64 { return u.Cache }},
	{"tutti_cache_limit_bytes", "The size of the cache.", func(u session.Usage) int64 { return u.CacheLimit }},
	{"tutti_scratch_bytes", "Spilled rows on the scratch disks.", func(u session.Usage) int64 { return u.Scratch }},
}

// newMetrics starts watching the engine's jobs. Metrics need no log-in, so they are
// totals alone: no label comes from a statement or a name.
func newMetrics(engine *session.Engine) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	for _, g := range gauges {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: g.name, Help: g.help}, func() float64 {
			return float64(g.value(engine.Usage()))
		})
	}
	engine.WatchJobs(jobCounter(factory))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

// jobCounter returns what counts a job that has ended.
func jobCounter(factory promauto.Factory) func(session.Job) {
	ended := factory.NewCounterVec(prometheus.CounterOpts{Name: "tutti_jobs_total", Help: "Jobs that have ended."},
		[]string{"outcome"})
	finished := ended.WithLabelValues("finished")
	canceled := ended.WithLabelValues("canceled")
	failed := ended.WithLabelValues("failed")
	rows := factory.NewCounter(prometheus.CounterOpts{
		Name: "tutti_job_rows_total", Help: "Rows that finished jobs returned or changed.",
	})
	spilled := factory.NewCounter(prometheus.CounterOpts{
		Name: "tutti_job_spilled_bytes_total", Help: "Bytes that ended jobs wrote to the scratch disks.",
	})
	durations := factory.NewHistogram(prometheus.HistogramOpts{
		Name: "tutti_job_duration_seconds", Help: "How long jobs ran.",
		Buckets: []float64{0.001, 0.01, 0.1, 0.5, 1, 5, 10, 60, 300, 1800},
	})
	return func(job session.Job) {
		switch job.Code {
		case "":
			finished.Inc()
		case sqlerr.QueryCanceled:
			canceled.Inc()
		default:
			failed.Inc()
		}
		rows.Add(float64(job.Rows))
		spilled.Add(float64(job.Spilled))
		durations.Observe(job.Elapsed.Seconds())
	}
}
