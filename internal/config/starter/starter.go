// Package starter writes a first, commented config for a study.
package starter

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"io"
	"strings"
	"text/template"

	"github.com/handoff-dataset/handoff-dataset/internal/rows/allowlist"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/detect"
	"github.com/handoff-dataset/handoff-dataset/internal/support/jobs"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
)

// modelSample is how many of a label's runs vote on its model id.
const modelSample = 25

//go:embed config.toml.tmpl
var configText string

var configTemplate = template.Must(template.New("config").Funcs(template.FuncMap{"quote": quote, "count": display.Count[int]}).Parse(configText))

// quote writes a TOML string, whose escapes include JSON's.
func quote(text string) (string, error) {
	quoted, err := json.Marshal(text)
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`), err
}

type survey struct {
	Tasks, Unreadable int
	MainPredecessor   string
	Models            map[string]string
	Subsets           []schema.Subset
	Coverage          map[schema.Subset]int
	UnknownRepos      map[string]bool
}

// Write prints a config with what the runs in dir show filled in.
func Write(ctx context.Context, w io.Writer, dir string) error {
	found, err := detect.Find(ctx, dir, detect.Options{}, source.Selection{}, jobs.Default())
	if err != nil {
		return err
	}
	runs := found.Runs()
	s := survey{
		Tasks: len(found.Tasks), Unreadable: len(found.Problems), MainPredecessor: source.DefaultMainPredecessor(found.All),
		Subsets: schema.Subsets(), Coverage: map[schema.Subset]int{}, UnknownRepos: map[string]bool{},
	}
	for _, run := range runs {
		s.Coverage[run.ID.Subset(s.MainPredecessor)]++
		if repo, ok := sourcelicenses.Repo(run.ID.Task); ok && sourcelicenses.SPDX(repo, nil) == "NOASSERTION" {
			s.UnknownRepos[repo] = true
		}
	}
	if s.Models, err = models(ctx, runs); err != nil {
		return err
	}
	return configTemplate.Execute(w, s)
}

// models returns, for each label, the id that most of its first runs record.
func models(ctx context.Context, runs []source.Run) (map[string]string, error) {
	type vote struct{ label, model string }
	var readers source.Readers
	defer readers.Close()
	allowed := allowlist.New(nil)
	chosen, votes, sampled := map[string]string{}, map[vote]int{}, map[string]int{}
	for _, run := range runs {
		label := run.ID.Agent()
		if sampled[label] == modelSample {
			continue
		}
		rows, err := readers.For(run).Read(ctx, run, allowed, readToEnd)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if model := rows.Run.Model; model != nil {
			sampled[label]++
			if votes[vote{label, *model}]++; votes[vote{label, *model}] > votes[vote{label, chosen[label]}] {
				chosen[label] = *model
			}
		}
	}
	return chosen, nil
}

// readToEnd keeps no record, but lets the source see them all: a killed run names its model only there.
func readToEnd(log source.Log) error {
	for range log.Records {
		continue
	}
	return nil
}
