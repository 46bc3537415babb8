// Package formats lists the log formats.
package formats

import (
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/atif"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/minisweagent"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// All returns every format.
func All() []agentlog.Format {
	return []agentlog.Format{openhands.Native, openhands.Wrapped, minisweagent.Format{}, atif.Format{}}
}

// Of returns the format of a run's records in one of the two tables.
func Of(run *schema.Run, table agentlog.Table) agentlog.Format {
	if table == agentlog.Events {
		return openhands.Wrapped
	}
	return For(run.Format())
}

// For returns the format of an agent's own records, those of the trajectories table.
func For(format schema.LogFormat) agentlog.Format {
	switch format {
	case schema.LogMiniSWEAgent:
		return minisweagent.Format{}
	case schema.LogATIF:
		return atif.Format{}
	}
	return openhands.Native
}
