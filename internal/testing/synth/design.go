package synth

import "fmt"

// agent is one of the study's three models.
type agent struct {
	label, model string
	// medianEvents is the paper's median length of a takeover, by view.
	medianEvents [4]int
	// thirdCheckpoints is the number of tasks in 75 on which it reaches a third checkpoint.
	thirdCheckpoints int
}

// The first agent is the main predecessor.
var agents = []agent{
	{"qwen", "openai/Qwen/Qwen3.6-27B", [4]int{99, 41, 53, 55}, 31},
	{"gemma", "openai/google/gemma-4-31B-it", [4]int{49, 21, 33, 39}, 15},
	{"devstral", "openai/mistralai/Devstral-Small-2-24B-Instruct-2512", [4]int{175, 73, 123, 125}, 14},
}

var views = []struct{ name, title string }{
	{"repo_only", ""},
	{"raw_trace", "RAW TRACE"},
	{"summary_notes", "SUMMARY NOTES"},
	{"structured_notes", "STRUCTURED HANDOFF NOTES"},
}

var kinds = []string{"first_meaningful_modification", "post_first_validation_result", "post_failed_repair_edit"}

var repos = []struct{ owner, name string }{
	{"astropy", "astropy"}, {"django", "django"}, {"pydata", "xarray"}, {"matplotlib", "matplotlib"},
	{"mwaskom", "seaborn"}, {"pylint-dev", "pylint"}, {"psf", "requests"}, {"pytest-dev", "pytest"},
	{"scikit-learn", "scikit-learn"}, {"sphinx-doc", "sphinx"}, {"sympy", "sympy"},
}

// The operator's folders, which an export must redact.
const (
	home     = "/home/tbrenning"
	runsRoot = home + "/agent-handoff-debt/data/experiments/main/runs"
)

func taskID(index int) string {
	repo := repos[index%len(repos)]
	return fmt.Sprintf("%s__%s-%d", repo.owner, repo.name, 90000+index)
}

// checkpointKinds returns the checkpoints that a predecessor reaches. Here and in
// attempts, a coprime factor spreads the exceptions, so that a few tasks are a fair sample.
func checkpointKinds(index int, predecessor agent) []string {
	if index*31%75 < predecessor.thirdCheckpoints {
		return kinds
	}
	return kinds[:2]
}

// attempts is 3 where the main predecessor takes over its own first checkpoint, on 40 tasks in 75.
func attempts(index int, predecessor, successor agent, kind string) int {
	if predecessor == agents[0] && successor == agents[0] && kind == kinds[0] && index*8%15 < 8 {
		return 3
	}
	return 1
}
