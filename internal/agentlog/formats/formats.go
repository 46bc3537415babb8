// Package formats lists the log formats.
package formats

import (
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// All returns every format.
func All() []agentlog.Format { return []agentlog.Format{openhands.Native, openhands.Wrapped} }

// Of returns the format of a run's records in one of the two tables.
func Of(_ *schema.Run, table agentlog.Table) agentlog.Format {
	if table == agentlog.Events {
		return openhands.Wrapped
	}
	return openhands.Native
}
