package logs

import (
	"context"
	"net/url"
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
		l.learnFreeForm(name, value, false)
	}
}

// These name the members whose keys are the user's own, as does any name that ends in kwargs,
// the members that describe tool servers, and the members that hold a command line.
var (
	freeFormNames = []string{"env", "env_vars", "extra_env", "headers"}
	serverNames   = []string{"mcp_servers", "mcp_config"}
	commandNames  = []string{"args", "run_args"}
)

// learnFreeForm finds the places where a key may stand under any name, or under none.
// inServer is set within the description of a tool server.
func (l *learner) learnFreeForm(name string, value jsonscan.Value, inServer bool) {
	switch text := value.String(); {
	case strings.HasPrefix(text, "{"):
		// Settings that were given on a command line may be JSON in a string.
		packed, _ := new(jsonscan.Parser).Parse([]byte(text))
		l.learnSecrets(packed)
	case strings.HasSuffix(name, "kwargs"), slices.Contains(freeFormNames, name):
		l.learnSecrets(value)
	case slices.Contains(serverNames, name):
		l.configs.Field("mcp_config", value, &l.learnt)
		inServer = true
	case slices.Contains(commandNames, name):
		for _, argument := range value.Elements() {
			variable, assigned, found := strings.Cut(argument.String(), "=")
			if !found {
				variable, assigned = name, variable
			}
			l.learnSecret(variable, assigned)
		}
	case name == "azure_endpoint":
		l.learnEndpoint(value)
	case name == "workspace":
		l.learnEndpoint(value.Get("host"))
	case name == "url" && inServer:
		// Hosted servers take the key as a part of the path or of the query.
		if address, err := url.Parse(text); err == nil {
			for _, part := range strings.FieldsFunc(address.RequestURI(), func(c rune) bool { return strings.ContainsRune("/?&=", c) }) {
				l.learnSecret(name, part)
			}
		}
	}
	for key, member := range value.Members() {
		l.learnFreeForm(key.String(), member, inServer)
	}
	for _, element := range value.Elements() {
		l.learnFreeForm("", element, inServer)
	}
}

// learnSecrets reads a store of secrets, in which every value that looks like one is learnt.
func (l *learner) learnSecrets(store jsonscan.Value) { l.configs.Field("secrets", store, &l.learnt) }

// learnSecret learns a text if it looks like a secret, and if its name is not that of a commit or an id.
func (l *learner) learnSecret(name, text string) {
	var store object
	store.setText(name, text)
	value, _ := new(jsonscan.Parser).Parse(store)
	l.learnSecrets(value)
}

// learnEndpoint learns the host of an address, unless that is public.
func (l *learner) learnEndpoint(address jsonscan.Value) {
	l.configs.Field("base_url", address, &l.learnt)
}

// learnFromRuntimes reads the remote machines of a benchmark's run, which its errors and outputs name too.
func (l *learner) learnFromRuntimes(runtimes jsonscan.Value) {
	for _, runtime := range runtimes.Elements() {
		l.learnEndpoint(runtime.Get("runtime_url"))
		l.learnSecret("session", runtime.Get("session_id").String())
		l.learnSecret("runtime", runtime.Get("runtime_id").String())
	}
}

// learnFromSettings reads an object member by member, since one that differs from run to run would make the whole new.
func (l *learner) learnFromSettings(settings jsonscan.Value) {
	for key, member := range settings.Members() {
		l.learn(key.String(), member)
	}
}

// learnFromRemains reads the configuration at the start of a damaged file, whose key a log may print.
func (l *learner) learnFromRemains(text []byte) {
	for name, value := range leadingMembers(text) {
		if slices.Contains([]string{"info", "agent", "agents", "llm", "config", "metadata", "environment", "verifier"}, name) {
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
