package logs

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// The files of a Harbor trial, relative to its folder. Any may be absent.
const (
	trialResultFile = "result.json"
	trialConfigFile = "config.json"
	trialLockFile   = "lock.json"
	exceptionFile   = "exception.txt"
	rewardTextFile  = "verifier/reward.txt"
	rewardsFile     = "verifier/reward.json"
	agentFolder     = "agent"
	trialLogName    = "trajectory.json"
)

// isAgentsFolder reports whether a folder of a trial is one that its agent can write to.
func isAgentsFolder(name string) bool { return name == agentFolder || name == "artifacts" }

// trialFacts is what a trial's result or config says.
type trialFacts struct {
	task, model, agent string
	// steps names those of a trial that has several, in order, and ran those that ended without an exception.
	steps, ran []string
	rewarded   bool
}

// trial is the folder in which Harbor ran one task once.
type trial struct {
	dir string
	trialFacts
	entries []*entry
}

func (x *examiner) examineTrial(doc jsonscan.Value) trialFacts {
	config := doc
	if doc.Get("task_name").Known() {
		config = doc.Get("config")
		x.learn("trial_uri", doc.Get("trial_uri"))
		x.learnt.Observe(doc.Get("exception_info"))
	}
	x.learnFromSettings(config)
	facts := trialFacts{
		task:     cmp.Or(doc.Get("task_name").String(), config.Get("task", "name").String()),
		model:    config.Get("agent", "model_name").String(),
		agent:    cmp.Or(doc.Get("agent_info", "name").String(), config.Get("agent", "name").String()),
		rewarded: doc.Get("verifier_result", "rewards").Known(),
	}
	if taskPath := config.Get("task", "path").String(); facts.task == "" && taskPath != "" {
		facts.task = path.Base(strings.ReplaceAll(taskPath, `\`, "/"))
	}
	if model := doc.Get("agent_info", "model_info"); facts.model == "" && model.Get("name").String() != "" {
		facts.model = path.Join(model.Get("provider").String(), model.Get("name").String())
	}
	for _, step := range doc.Get("step_results").Elements() {
		x.learnt.Observe(step.Get("exception_info"))
		name := step.Get("step_name").String()
		if facts.steps = append(facts.steps, name); !step.Get("exception_info").Known() {
			facts.ran = append(facts.ran, name)
		}
	}
	return facts
}

// agentsFile matches the path, within a trial, of a file that the agent wrote. It captures the step of a trial that has several.
var agentsFile = regexp.MustCompile(`^(?:steps/([^/]+)/)?agent/`)

// gatherTrials returns one run for each trial, whatever logs it has.
func (t *tree) gatherTrials() []*run {
	dirs := map[string]bool{}
	for _, e := range t.entries {
		dir, name := path.Dir(e.name), path.Base(e.name)
		if e.kind == trialResult && name == trialResultFile || e.kind == trialConfig && name == trialConfigFile {
			dirs[dir] = true
		} else if above := path.Dir(dir); name == trialLogName && path.Base(dir) == agentFolder {
			has := func(name string) bool { return t.byName[path.Join(above, name)] != nil }
			dirs[above] = dirs[above] || slices.ContainsFunc([]string{trialResultFile, exceptionFile, rewardTextFile, rewardsFile}, has)
		}
	}
	trials := map[string]*trial{}
	for _, e := range t.entries {
		// The outermost trial owns a file, since its steps and artifacts may look like trials.
		outermost := ""
		for dir := range foldersAbove(e.path) {
			if dirs[dir] {
				outermost = dir
			}
		}
		if outermost != "" {
			trials[outermost] = cmp.Or(trials[outermost], &trial{dir: outermost})
			trials[outermost].entries = append(trials[outermost].entries, e)
		}
	}
	var runs []*run
	for _, dir := range slices.Sorted(maps.Keys(trials)) {
		runs = append(runs, t.gatherTrial(trials[dir]))
	}
	return runs
}

func (t *tree) gatherTrial(tr *trial) *run {
	r := &run{path: tr.dir, trial: tr}
	var logs []*log
	for _, e := range tr.entries {
		switch within := tr.within(e.name); {
		case slices.Contains([]string{trialResultFile, trialConfigFile, exceptionFile, rewardTextFile, rewardsFile}, within):
			// The reader reports any damage, under the run's id.
			e.used, e.problems = true, nil
			tr.take(e.trial, within)
		case agentsFile.MatchString(within):
			logs = append(logs, e.logs...)
		default:
			e.problems = nil
		}
	}
	tr.addLogs(r, logs)
	for _, e := range tr.entries {
		if !e.used && (e.kind.isLog() || e.program != "" && len(r.parts) > 0) {
			e.reason = source.DuplicateLog
		}
	}
	// A trial's folder is called <task>__<suffix>.
	name := t.taskByName(tr.dir)
	if end := strings.LastIndex(name, "__"); end > 0 {
		name = name[:end]
	}
	r.task, r.agent = cmp.Or(tr.task, r.task, name), cmp.Or(tr.agent, r.agent)
	// The agent's own log repeats its model in its configuration, which is kept as it is.
	if r.model == "" || r.format() == schema.LogATIF {
		r.model = cmp.Or(tr.model, r.model)
	}
	return r
}

func (tr *trial) within(rel string) string { return strings.TrimPrefix(rel, tr.dir+"/") }

// take adds what one of the trial's files says. The result comes after the config, and knows better.
func (tr *trial) take(facts trialFacts, name string) {
	tr.task, tr.model, tr.agent = cmp.Or(facts.task, tr.task), cmp.Or(facts.model, tr.model), cmp.Or(facts.agent, tr.agent)
	tr.steps, tr.ran = append(tr.steps, facts.steps...), append(tr.ran, facts.ran...)
	tr.rewarded = tr.rewarded || facts.rewarded || name == rewardTextFile || name == rewardsFile
}

// addLogs gives the run the trial's ATIF documents, or without any the agent's own log.
func (tr *trial) addLogs(r *run, logs []*log) {
	logs = tr.withoutMerged(logs)
	// A step's files stay in the trial's own folder until the step has ended.
	position := func(l *log) int {
		if step := tr.stepOf(l); step != "" {
			return slices.Index(tr.steps, step)
		}
		return len(tr.steps)
	}
	slices.SortStableFunc(logs, func(a, b *log) int { return cmp.Compare(position(a), position(b)) })
	documents := slices.DeleteFunc(slices.Clone(logs), func(l *log) bool { return l.kind != atifLog })
	for _, l := range documents {
		if tr.isMain(l) && !l.taken {
			r.add(l)
		}
	}
	for _, l := range documents {
		if len(r.parts) == 0 {
			r.add(l)
		}
		r.addSubagent(l)
	}
	if len(r.parts) == 0 && len(logs) > 0 {
		r.add(logs[0])
		for _, l := range logs {
			if !l.taken {
				r.missing = append(r.missing, tr.within(l.path()))
			}
		}
	}
	hasLog := func(step string) bool {
		return slices.ContainsFunc(r.parts, func(l *log) bool { return tr.stepOf(l) == step })
	}
	for _, step := range tr.ran {
		if len(documents) > 0 && !hasLog(step) && !hasLog("") {
			r.missing = append(r.missing, path.Join("steps", step, agentFolder, trialLogName))
		}
	}
}

// stepOf returns the step that a log belongs to, or "".
func (tr *trial) stepOf(l *log) string {
	return agentsFile.FindStringSubmatch(tr.within(l.entry.name))[1]
}

// isMain reports whether a log is the one that the trial, or one of its steps, begins with.
func (tr *trial) isMain(l *log) bool {
	return l.kind == atifLog && agentsFile.ReplaceAllString(tr.within(l.entry.name), "") == trialLogName
}

// withoutMerged drops the log into which some versions of Harbor copy those of all the steps.
func (tr *trial) withoutMerged(logs []*log) []*log {
	hasSteps := slices.ContainsFunc(logs, func(l *log) bool { return tr.stepOf(l) != "" })
	return slices.DeleteFunc(logs, func(l *log) bool { return hasSteps && l.merged })
}
