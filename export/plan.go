package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/config"
	"github.com/handoff-dataset/handoff-dataset/internal/learn"
	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/support/findings"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// plan is what can be known before any event is read.
type plan struct {
	Options
	config          *config.Config
	redaction       redact.Options
	study           *study.Study
	runs            []study.Run
	mainPredecessor string
}

func newPlan(ctx context.Context, options Options, report *findings.List) (*plan, error) {
	p := &plan{Options: options}
	var err error
	if p.config, err = config.Load(options.Config); err != nil {
		return nil, err
	}
	if p.redaction, err = learn.FromConfig(p.config); err != nil {
		return nil, err
	}
	if err := checkLiterals(p.redaction.Literals); err != nil {
		return nil, err
	}
	if err := p.licenseOptions().Check(); err != nil {
		return nil, err
	}
	selection := study.Selection{Exclude: p.config.Exclude}
	if list := cmp.Or(options.Tasks, p.config.Tasks); list != "" {
		if selection.Tasks, err = study.ReadTaskList(list); err != nil {
			return nil, err
		}
	}
	if p.study, err = study.Find(ctx, options.Runs, selection, options.Jobs); err != nil {
		return nil, err
	}
	if p.runs = p.study.Runs(); len(p.runs) == 0 && len(p.study.Problems) == 0 {
		return nil, fmt.Errorf("%s: every run's folder is left out, so check the task list and [exclude]: %w", options.Runs, study.ErrNoRuns)
	}
	report.Add(p.study.Problems...)
	p.mainPredecessor = cmp.Or(p.config.MainPredecessor, study.DefaultMainPredecessor(p.runs))
	p.checkConfig(report)
	return p, nil
}

// checkConfig reports the settings that name something that the study lacks, as a typo would.
func (p *plan) checkConfig(report *findings.List) {
	isMain := func(run study.Run) bool { return run.ID.Predecessor == p.mainPredecessor }
	if len(p.runs) > 0 && !slices.ContainsFunc(p.study.Folders, isMain) {
		report.Error(schema.Finding{
			Code:    schema.CoverageMismatch,
			Message: fmt.Sprintf("main_predecessor is %q, but no run has that predecessor", p.mainPredecessor),
			Hint:    "correct main_predecessor in the config",
		})
	}
	for table, reasons := range map[string]map[string]string{"exclude": p.config.Exclude, "accept": p.config.Accept} {
		for key := range reasons {
			if !slices.ContainsFunc(p.study.Folders, func(run study.Run) bool { return runid.Covers(key, run.ID.String()) }) &&
				!slices.Contains(p.study.LeftOut, study.LeftOut{Path: key, Reason: study.ExcludedByConfig}) {
				report.Warn(schema.Finding{
					Code:    schema.ConfigUnused,
					Message: fmt.Sprintf("%q under [%s] matches no run", key, table),
					Hint:    "give a run id, or whole folder names from its start",
				})
			}
		}
	}
}

// checkExpected stands in, in a dry run, for the validator's checks of coverage.
func (p *plan) checkExpected(report *findings.List) {
	coverage := p.coverage()
	for subset, want := range p.config.Expect {
		if got := coverage[subset]; got != want {
			report.Error(schema.Finding{
				Code:    schema.CoverageMismatch,
				Message: fmt.Sprintf("%s has %s, but [expect] says %s", subset, display.Count(got, "run"), display.Number(want)),
				Hint:    "add the missing runs, exclude the extra ones, or correct [expect]",
			})
		}
	}
	for _, task := range p.study.Tasks {
		if len(task.Runs) == 0 {
			report.Warn(schema.Finding{
				Code: schema.TaskWithoutRuns, Message: fmt.Sprintf("the task %s has no run", task.ID), Hint: "check its id in the task list",
			})
		}
	}
}

func (p *plan) coverage() map[schema.Subset]int64 {
	coverage := map[schema.Subset]int64{}
	for _, subset := range schema.Subsets() {
		coverage[subset] = 0
	}
	for _, run := range p.runs {
		coverage[run.ID.Subset(p.mainPredecessor)]++
	}
	return coverage
}

// sources returns the folders that the output must stay clear of.
func (p *plan) sources() []string { return append([]string{p.Runs, p.study.Root}, p.study.Links...) }

// result returns what was planned and found. It ends up in logs and bug reports, so its text from runs is redacted too.
func (p *plan) result(manifest *schema.Manifest, all []schema.Finding) *Result {
	redactor := redact.New(p.redaction)
	for i := range all {
		finding := &all[i]
		for _, text := range []*string{&finding.RunID, &finding.Path, &finding.JSONPath, &finding.Message, &finding.Hint} {
			*text = redactor.Text(*text)
		}
	}
	result := &Result{
		Verdict: schema.NewVerdict(all), Written: manifest != nil, Manifest: manifest,
		Tasks: []string{}, Coverage: p.coverage(), Excluded: []Excluded{},
	}
	for _, task := range p.study.Tasks {
		result.Tasks = append(result.Tasks, redactor.Text(task.ID))
	}
	for _, leftOut := range p.study.LeftOut {
		result.Excluded = append(result.Excluded, Excluded{redactor.Text(leftOut.Path), string(leftOut.Reason)})
	}
	return result
}
