package export

import (
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// recordedModels counts, for each redacted label, the runs that record each model id.
type recordedModels map[string]map[string]int

func (m recordedModels) add(label string, model *string) {
	if model == nil {
		return
	}
	if m[label] == nil {
		m[label] = map[string]int{}
	}
	m[label][*model]++
}

// commonest returns the id that most of a label's runs record, so that the validator names the odd ones.
func (m recordedModels) commonest(label string) (model string) {
	for _, id := range slices.Sorted(maps.Keys(m[label])) {
		if m[label][id] > m[label][model] {
			model = id
		}
	}
	return model
}

// manifest returns what the manifest says about the study, redacted.
func (p *plan) manifest(redactor *redact.Redactor, recorded recordedModels) *schema.Manifest {
	m := &schema.Manifest{
		FormatVersion:    schema.FormatVersion,
		Kind:             schema.KindTrajectories,
		MainPredecessor:  redactor.Text(p.mainPredecessor),
		Coverage:         p.coverage(),
		Expect:           p.config.Expect,
		Models:           map[string]string{},
		Excluded:         map[string]int{},
		ExcludedByConfig: []schema.Exception{},
		Accepted:         []schema.Exception{},
		Allow:            map[string][]string{},
	}
	for _, task := range p.study.Tasks {
		m.Tasks = append(m.Tasks, redactor.Text(task.ID))
	}
	except := func(list *[]schema.Exception, reasons map[string]string, runID string) {
		if reason, ok := study.ReasonFor(reasons, runID); ok {
			*list = append(*list, schema.Exception{RunID: redactor.Text(runID), Reason: redactor.Text(reason)})
		}
	}
	for _, leftOut := range p.study.LeftOut {
		if m.Excluded[string(leftOut.Reason)]++; leftOut.Reason == study.ExcludedByConfig {
			except(&m.ExcludedByConfig, p.config.Exclude, leftOut.Path)
		}
	}
	labels := map[string]bool{}
	for _, run := range p.runs {
		if labels[run.ID.Agent()] = true; run.ID.IsTakeover() {
			except(&m.Accepted, p.config.Accept, run.ID.String())
		}
	}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		shown := redactor.Text(label)
		if pinned, ok := p.config.Models[label]; ok {
			m.Models[shown] = redactor.Text(pinned)
		} else if model := recorded.commonest(shown); model != "" {
			m.Models[shown], m.Unpinned = model, append(m.Unpinned, shown)
		}
	}
	for column, fields := range p.config.Allow {
		for _, field := range fields {
			m.Allow[column] = append(m.Allow[column], redactor.Text(field))
		}
	}
	return m
}
