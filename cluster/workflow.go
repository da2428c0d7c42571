package cluster

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	workflowName, activityName = "Conductor", "SectionLeader"

	// A host is lost if it has not taken its part within claimTimeout, or falls silent for heartbeatTimeout.
	claimTimeout     = 3 * time.Second
	heartbeatTimeout = 5 * time.Second
	// anyHostTimeout is how long a job waits if every host is lost.
	anyHostTimeout = 30 * time.Second
	longestPart    = 7 * 24 * time.Hour
)

// retries outlast a restart of the bucket's server.
var retries = &temporal.RetryPolicy{
	InitialInterval: 250 * time.Millisecond, MaximumInterval: 5 * time.Second, MaximumAttempts: 10,
}

// conducting is the state of one workflow.
type conducting struct {
	*plan
	progress
	// unfinished counts each section's parts that have not succeeded.
	unfinished []int
	failure    error
}

// conduct is the workflow. It starts each part on the hosts once the sections that it reads
// have ended, and ends with the first part that fails for good (R2).
func conduct(ctx workflow.Context, p *plan) (*progress, error) {
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	c := &conducting{plan: p}
	c.Done, c.unfinished = make([][]attempt, len(p.Sections)), make([]int, len(p.Sections))
	c.Done[0] = []attempt{p.First}
	for section := 1; section < len(p.Sections)-1; section++ {
		parts := len(p.Sections[section].Hosts)
		c.Done[section], c.unfinished[section] = make([]attempt, parts), parts
		for part := range parts {
			workflow.Go(ctx, func(ctx workflow.Context) {
				if err := c.perform(ctx, section, part); err != nil && c.failure == nil {
					c.failure = err
				}
			})
		}
	}
	if err := workflow.Await(ctx, func() bool {
		return c.failure != nil || slices.Max(c.unfinished) == 0
	}); err != nil {
		return nil, err
	}
	return &c.progress, c.failure
}

// perform runs a part on its own host, whose cache has its chunks, or else on any.
func (c *conducting) perform(ctx workflow.Context, section, part int) error {
	waiting := func(in plannedInput) bool { return c.unfinished[in.From] > 0 }
	err := workflow.Await(ctx, func() bool { return !slices.ContainsFunc(c.Sections[section].Inputs, waiting) })
	if err != nil {
		return err
	}
	runOn := func(queue string, patience time.Duration) error {
		ctx := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue: queue, ScheduleToStartTimeout: patience, StartToCloseTimeout: longestPart,
			HeartbeatTimeout: heartbeatTimeout, RetryPolicy: retries,
		})
		return workflow.ExecuteActivity(ctx, activityName, c.task(&c.progress, section, part)).Get(ctx,
			&c.Done[section][part])
	}
	host := c.Sections[section].Hosts[part]
	elsewhere := slices.Contains(c.Lost, host) || slices.Contains(c.Unanswered, host)
	if !elsewhere {
		err = runOn(hostQueue(host), claimTimeout)
		if elsewhere = unclaimed(err); elsewhere && !slices.Contains(c.Unanswered, host) {
			c.Unanswered = append(c.Unanswered, host)
		}
	}
	if elsewhere {
		err = runOn(anyHostQueue(), anyHostTimeout)
	}
	if err == nil {
		c.unfinished[section]--
	}
	return err
}
