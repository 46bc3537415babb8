package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/assemble"
	"github.com/handoff-dataset/handoff-dataset/internal/config"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/detect"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/support/findings"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
)

// plan is what can be known before any event is read.
type plan struct {
	Options
	config          *config.Config
	redaction       redact.Options
	study           *source.Study
	runs            []source.Run
	mainPredecessor string
}

func newPlan(ctx context.Context, options Options, report *findings.List) (*plan, error) {
	p := &plan{Options: options}
	var err error
	if p.config, err = config.Parse(options.Config, options.ConfigText); err != nil {
		return nil, err
	}
	if p.redaction, err = source.Rules(p.config); err != nil {
		return nil, err
	}
	if err := checkLiterals(p.redaction.Literals); err != nil {
		return nil, err
	}
	if err := p.licenseOptions().Check(); err != nil {
		return nil, err
	}
	selection := source.Selection{Exclude: p.config.Exclude}
	if list := cmp.Or(options.Tasks, p.config.Tasks); list != "" {
		if selection.Tasks, err = source.ReadTaskList(list); err != nil {
			return nil, err
		}
	}
	reading := detect.Options{Report: options.Report, Links: options.Links, Models: p.config.Models, Benchmark: &p.config.Benchmark.Benchmark}
	if p.study, err = detect.Find(ctx, options.Runs, reading, selection, options.Jobs); err != nil {
		return nil, err
	}
	if p.runs = p.study.Runs(); len(p.runs) == 0 && len(p.study.Problems) == 0 {
		return nil, fmt.Errorf("%s: every run's folder is left out, so check the task list and [exclude]: %w", options.Runs, source.ErrNoRuns)
	}
	report.Add(p.study.Problems...)
	p.mainPredecessor = cmp.Or(p.config.MainPredecessor, source.DefaultMainPredecessor(p.runs))
	p.checkConfig(report)
	return p, nil
}

// checkConfig reports the settings that name something that the study lacks, as a typo would.
func (p *plan) checkConfig(report *findings.List) {
	isMain := func(run source.Run) bool { return run.ID.Predecessor == p.mainPredecessor }
	if len(p.runs) > 0 && !slices.ContainsFunc(p.study.All, isMain) {
		report.Error(schema.Finding{
			Code:    schema.CoverageMismatch,
			Message: fmt.Sprintf("main_predecessor is %q, but no run has that predecessor", p.mainPredecessor),
			Hint:    "correct main_predecessor in the config",
		})
	}
	for table, reasons := range map[string]map[string]string{"exclude": p.config.Exclude, "accept": p.config.Accept} {
		for key := range reasons {
			if !slices.ContainsFunc(p.study.All, func(run source.Run) bool { return runid.Covers(key, run.ID.String()) }) &&
				!slices.Contains(p.study.LeftOut, source.LeftOut{Path: key, Reason: source.ExcludedByConfig}) {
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

func (p *plan) coverage() map[schema.Subset]int64 { return p.study.Coverage(p.mainPredecessor) }

func (p *plan) licenseOptions() sourcelicenses.Options {
	return sourcelicenses.Options{Dir: p.Licenses, Fetch: p.FetchLicenses, Overrides: p.config.Licenses}
}

// learn completes the plan's rules with what the runs' own configuration gives away.
func (p *plan) learn(ctx context.Context) (_ redact.Options, err error) {
	p.redaction.Learnt, err = source.Learn(ctx, p.study.All, p.Jobs, p.stage("learning", len(p.study.All)))
	return p.redaction, err
}

// build returns the manifest of the release that it put in place, or nil if that had an error.
func (p *plan) build(ctx context.Context, report *findings.List) (*schema.Manifest, error) {
	study := assemble.Study{
		Study: p.study, Config: p.config, MainPredecessor: p.mainPredecessor, Licenses: p.licenseOptions(), Omit: p.Omit,
		Dataset: p.config.Dataset.Dataset, Benchmark: p.config.Benchmark.Benchmark, BaselineView: p.config.BaselineView,
	}
	options := assemble.Options{Out: p.Out, Inputs: p.study.Inputs, Rules: p.learn, Jobs: p.Jobs, Report: report, Stage: p.stage}
	return assemble.Build(ctx, options, study.Content)
}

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
