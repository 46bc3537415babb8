package schema

// Subset is the part of a study's design that a run belongs to.
type Subset string

// The subsets.
const (
	Predecessors        Subset = "predecessors"
	MainTakeovers       Subset = "main_takeovers"
	RepeatedTakeovers   Subset = "repeated_takeovers"
	RobustnessTakeovers Subset = "robustness_takeovers"
)

// Subsets returns the four subsets in the order in which they are shown.
func Subsets() []Subset {
	return []Subset{Predecessors, MainTakeovers, RepeatedTakeovers, RobustnessTakeovers}
}

// Role says whether a run began a task or took it over.
type Role string

// The roles.
const (
	Initial  Role = "initial"
	Takeover Role = "takeover"
	// PublishedInitial is how the published Handoff Debt dataset, and a release with its names, spells [Initial].
	PublishedInitial Role = "predecessor"
)

// LogFormat says which program wrote a run's records.
type LogFormat string

// The log formats.
const (
	LogHandoff      LogFormat = "handoff"
	LogOpenHands    LogFormat = "openhands"
	LogMiniSWEAgent LogFormat = "mini-swe-agent"
	LogATIF         LogFormat = "atif"
)

// Outcome is what the official grader made of a patch.
type Outcome string

// The outcomes. The last two are not verdicts.
const (
	Resolved        Outcome = "resolved"
	Unresolved      Outcome = "unresolved"
	EmptyPatch      Outcome = "empty_patch"
	EvaluationError Outcome = "evaluation_error"
	Missing         Outcome = "missing"
)

// Verdict returns the value of the resolved column: nil if the grader gave none.
func (o Outcome) Verdict() *bool {
	if o == Resolved || o == Unresolved || o == EmptyPatch {
		return new(o == Resolved)
	}
	return nil
}

// HandoffState is the condition of the work that a successor inherits.
type HandoffState string

// The handoff states.
const (
	AlreadySolved   HandoffState = "already_solved"
	BehaviorBroken  HandoffState = "behavior_broken"
	NeedsCompletion HandoffState = "needs_completion"
)
