package logs

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/files"
	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Learn implements [source.Reader]. Find has seen every configuration, also those
// of no run, such as a job's or a damaged log's, so any run teaches them all.
func (r *reader) Learn(_ context.Context, _ source.Run, learnt *redact.Learnt) {
	if r.taught != learnt {
		learnt.Merge(r.source.learnt)
		r.taught = learnt
	}
}

// learner gathers what the configurations that it is shown give away.
type learner struct {
	learnt  redact.Learnt
	configs source.ConfigLearner
}

// learn reads the value of a member with that name.
func (l *learner) learn(name string, value jsonscan.Value) {
	if l.configs.Field(name, value, &l.learnt) {
		l.learnFreeForm(name, value)
	}
}

// learnFreeForm finds the members whose keys are the user's own, so that a key may stand under any
// name. It shows them as a store of secrets, in which every value that looks like one is learnt.
func (l *learner) learnFreeForm(name string, value jsonscan.Value) {
	if strings.HasSuffix(name, "kwargs") || slices.Contains([]string{"env", "env_vars", "extra_env", "headers"}, name) {
		l.configs.Field("secrets", value, &l.learnt)
		return
	}
	if name == "mcp_servers" {
		l.configs.Field("mcp_config", value, &l.learnt)
	}
	for key, member := range value.Members() {
		l.learnFreeForm(key.String(), member)
	}
	for _, element := range value.Elements() {
		l.learnFreeForm("", element)
	}
}

// learnFromSettings reads an object member by member, since one that differs from run to run would make the whole new.
func (l *learner) learnFromSettings(settings jsonscan.Value) {
	for key, member := range settings.Members() {
		l.learn(key.String(), member)
	}
}

// learnFromRemains reads the configuration at the start of a damaged log, whose key another log may print.
func (l *learner) learnFromRemains(text []byte) {
	for name, value := range leadingMembers(text) {
		if slices.Contains([]string{"info", "agent", "config", "metadata"}, name) {
			l.learn(name, value)
		}
	}
}

// learnFromTrialAbove serves a source that is only the agent's part of a Harbor trial.
func (l *learner) learnFromTrialAbove(root string) {
	if filepath.Base(root) != agentFolder {
		return
	}
	folder := open(new(files.Reader), filepath.Dir(root), "")
	l.learnFromSettings(folder.Object(trialConfigFile))
	l.learnFromSettings(folder.Object(trialResultFile).Get("config"))
}
