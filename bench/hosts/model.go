package main

import "encoding/json"

// analysis is the part of EXPLAIN (ANALYZE, FORMAT JSON) that the model reads.
type analysis struct {
	Operators []struct {
		Nodes  []string `json:"nodes"`
		Stages []struct {
			Actual struct {
				Rows       float64 `json:"rows"`
				TimeMS     float64 `json:"time_ms"`
				BytesMoved float64 `json:"bytes_moved"`
			} `json:"actual"`
		} `json:"stages"`
	} `json:"operators"`
	ElapsedMS float64 `json:"elapsed_ms"`
}

// profile is what a job was measured to need, in seconds and bytes.
type profile struct {
	elapsed float64
	// shared is the time in stages that hosts share, and serial that in the others.
	shared, serial   float64
	moved, movedRows float64
	sections         int
}

func parseProfile(document []byte) (p profile, err error) {
	var a analysis
	err = json.Unmarshal(document, &a)
	p.elapsed = a.ElapsedMS / 1000
	for _, op := range a.Operators {
		onHosts := op.Nodes[0] != "server" && op.Nodes[0] != "every host"
		if onHosts {
			p.sections++
		}
		for _, s := range op.Stages {
			if s.Actual.BytesMoved > 0 {
				p.movedRows += s.Actual.Rows
			}
			// A stage's time is that of its slowest player.
			p.moved += s.Actual.BytesMoved
			if onHosts {
				p.shared += s.Actual.TimeMS / 1000 * float64(len(op.Nodes))
			} else {
				p.serial += s.Actual.TimeMS / 1000
			}
		}
	}
	return p, err
}

// model has the costs of a cluster that belong to no stage, in seconds.
type model struct {
	perSection float64
	// perRow and perByte are the processor time to route, send and receive one.
	perRow, perByte float64
}

// machines is a cluster to predict for. A bandwidth of 0, in bytes a second for each host, has no limit.
type machines struct{ hosts, cores, bandwidth float64 }

// predict returns the seconds that a job takes on so many times its data.
func (m model) predict(p profile, scale float64, on machines) float64 {
	cores, moved := on.hosts*on.cores, p.moved*scale
	transfer := (moved*m.perByte + scale*p.movedRows*m.perRow) / cores
	if on.bandwidth > 0 {
		transfer = max(transfer, 2*moved/on.hosts/on.bandwidth)
	}
	return float64(p.sections)*m.perSection + scale*(p.shared/cores+p.serial) + transfer
}
