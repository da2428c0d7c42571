package session

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/optimizer"
	"github.com/tutti-sql/tutti/session/settings"
)

// Cluster is the other hosts of an engine that has a bucket.
type Cluster struct {
	Nodes configs.Nodes
	// Run is exec.Run for a score that uses them. They read files' dates in the style.
	Run func(context.Context, *exec.Job, *datetime.Style) (exec.Result, error)
}

// cluster returns what a job may use of other hosts, or nil.
func (c *command) cluster(job *exec.Job) (*optimizer.Cluster, error) {
	if c.engine.cluster == nil || c.settings.Distribute == settings.Never {
		return nil, nil
	}
	nodes := c.engine.cluster.Nodes.InPool(c.settings.NodePool)
	if len(nodes) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedObject, `node pool "%s" does not exist`, c.settings.NodePool)
	}
	if c.settings.Nodes > 0 {
		nodes = nodes[:min(c.settings.Nodes, len(nodes))]
	}
	cluster := &optimizer.Cluster{Force: c.settings.Distribute == settings.Always,
		BytesOutsideBucket: func(id catalog.ID) int64 {
			rows, err := job.Txn.DataSet(id)
			if err != nil {
				return 0 // the job will report it
			}
			return rows.BytesOutsideBucket()
		}}
	for _, node := range nodes {
		cluster.Nodes, cluster.Hosts = append(cluster.Nodes, node.Name), append(cluster.Hosts, node.FastName)
	}
	return cluster, nil
}

func (c *command) execute(ctx context.Context, job *exec.Job) (exec.Result, error) {
	if job.Score.Distributed() {
		return c.engine.cluster.Run(ctx, job, c.Style())
	}
	return exec.Run(ctx, job)
}
