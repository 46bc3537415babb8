package validate

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
)

// runCells is a row of the runs table with its JSON cells parsed. A null cell is the absent Value.
type runCells struct {
	*schema.Run
	metadata, agent, summary, validation, timings, score, runError jsonscan.Value
}

// stated is what a run's JSON cells say about its rows in other tables, and about other runs.
type stated struct {
	// known is false if one of the cells was not sound.
	known bool
	// runID is the id that the harness gave the run, and baseCommit the one in its own metadata.
	runID, baseCommit             *string
	generatorModel, promptVersion *string
	// events and checkpoints are the summary's counts.
	events, checkpoints *int64
	errorType           *string
	// missingLogs counts the parts of another agent's log that were absent at export, and firstMissing names one.
	missingLogs  int
	firstMissing string
	// modelSettings is the llm object of agent_config_json.
	modelSettings []byte
}

var (
	knownFormats = []schema.LogFormat{schema.LogHandoff, schema.LogOpenHands, schema.LogMiniSWEAgent, schema.LogATIF}
	sha256Hex    = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// checkCells checks the row's JSON cells, and the columns that are drawn from them.
func (s *studyChecker) checkCells(scan *scanner, row *schema.Run, r *run) {
	faults := scan.faults
	parse := func(column string, cell []byte) jsonscan.Value { return scan.parseAllowed(s.allowed, column, cell) }
	c := runCells{
		Run: row, metadata: parse("metadata_json", row.MetadataJSON), summary: parse("summary_json", row.SummaryJSON),
		validation: parse("validation_json", row.ValidationJSON), timings: parse("timings_json", row.TimingsJSON),
		score: parse("score_json", row.ScoreJSON), runError: parse("run_error_json", row.RunErrorJSON),
		agent: parse("agent_config_json", row.AgentConfigJSON),
	}
	r.configured = configuredModel(c.agent)
	s.budget.retain(0, orZero(r.configured))
	if scan.faults > faults {
		return // A cell that is not sound says nothing about the others.
	}
	s.keepStated(c, r)

	c.checkTask(scan)
	c.checkOutcome(scan)
	c.checkRunError(scan)
	c.checkPatch(scan)
	c.checkCounts(scan)
	c.checkSeconds(scan)
	if r.fromHarness {
		c.checkMetadata(scan)
		c.checkTimings(scan)
		c.checkSummary(scan)
	}
	if !slices.Contains(knownFormats, r.format) {
		scan.remark(schema.RowImplausible, "log_format", "if a later version exported the release, validate it with that one",
			"this version knows no log format %s, so it cannot hold the run's columns to its trajectory", show(r.format))
	}
	// Outside a Harbor trial, mini-swe-agent's tokens are added up from its records.
	if r.format == schema.LogMiniSWEAgent && !r.fromHarness && !c.metadata.Get("trial").Known() {
		r.savedUsage = false
	}
}

// isFromHarness reports whether a run was read from one of the harness's folders, whose trajectory may have any format.
func isFromHarness(row *schema.Run) bool {
	return row.Format() == schema.LogHandoff || row.AgentEvents != nil || row.SummaryJSON != nil || row.TimingsJSON != nil
}

func (s *studyChecker) keepStated(c runCells, r *run) {
	r.stated = stated{
		known: true,
		runID: textOf(c.metadata.Get("run_id")), baseCommit: textOf(c.metadata.Get("base_commit")),
		generatorModel: textOf(c.metadata.Get("handoff_generator_model")), promptVersion: textOf(c.metadata.Get("prompt_version")),
		events: c.summary.Get("events").Int(), checkpoints: c.summary.Get("lifecycle_checkpoint_count").Int(),
		errorType: c.runError.Get("type").Text(),
	}
	kept := &r.stated
	for _, name := range c.metadata.Get(source.MissingLogs).Elements() {
		kept.missingLogs, kept.firstMissing = kept.missingLogs+1, cmp.Or(kept.firstMissing, clip(name.String(), maxQuoted))
	}
	if settings := c.agent.Get("llm").Raw(); len(settings) <= maxSettingsBytes {
		kept.modelSettings = bytes.Clone(settings)
	}
	s.budget.retain(len(kept.modelSettings), orZero(kept.runID), orZero(kept.baseCommit), orZero(kept.generatorModel), orZero(kept.promptVersion), orZero(kept.errorType), kept.firstMissing)
}

// checkTask checks the columns that follow from the task's id.
func (c runCells) checkTask(scan *scanner) {
	repo, named := sourcelicenses.Repo(c.InstanceID)
	switch {
	case redacted(c.InstanceID), redacted(orZero(c.Repo)), scan.isUnknown(c.Repo == nil):
	case !named && c.Repo != nil:
		scan.contradict("repo", "the row says %s, but the task's id names no repository", show(c.Repo))
	case named && !same(c.Repo, &repo):
		scan.contradict("repo", "the row says %s, but the task's id names %s", show(c.Repo), show(repo))
	}
}

func (c runCells) checkMetadata(scan *scanner) {
	compare := func(field, column string, cell *string) {
		if recorded := c.metadata.Get(field).Text(); differ(recorded, cell) {
			scan.reject(schema.CoverageMismatch, column, hintEdited, "the row says %s, but its metadata_json says %s", show(cell), show(recorded))
		}
	}
	compare("task_id", "instance_id", &c.InstanceID)
	compare("handoff_view", "handoff_view", c.HandoffView)
	compare("checkpoint_id", "checkpoint_id", c.CheckpointID)
	checkCopy(scan, "difficulty", c.Difficulty, textOf(c.metadata.Get("difficulty")), "metadata_json")
	if c.Successor == nil {
		checkCopy(scan, "base_commit", c.BaseCommit, textOf(c.metadata.Get("base_commit")), "metadata_json")
	}
	for column, cell := range map[string]jsonscan.Value{"metadata_json": c.metadata, "timings_json": c.timings} {
		if role := cell.Get("role"); isOtherRole(role, c.Role) {
			scan.doubt(column, "the cell gives the role %s, but the run's is %s", show(role.String()), show(c.Role))
		}
	}
}

func isOtherRole(recorded jsonscan.Value, role schema.Role) bool {
	return (recorded.Is(string(schema.Initial)) || recorded.Is(string(schema.Takeover))) && !recorded.Is(string(role))
}

func (c runCells) checkRunError(scan *scanner) {
	agentFailed := orZero(c.timings.Get("phases", "openhands_agent", "failed").Bool())
	explained := c.RunErrorJSON != nil || agentFailed || c.summary.Get("run_error").Known()
	switch {
	case !scan.tables[scan.table].has("has_run_error"):
	case !c.HasRunError && c.runError.Known() && !scan.isUnknown(isEmpty(c.runError)):
		scan.reject(schema.OutcomeInconsistent, "has_run_error", hintEdited, "the row says false, but its run_error_json makes it true")
	case c.HasRunError && !explained && !scan.fromPublished:
		scan.reject(schema.OutcomeInconsistent, "has_run_error", hintEdited, "the row says true, but neither its run_error_json nor its timings_json records an error")
	case !c.HasRunError && agentFailed:
		scan.doubt("has_run_error", "the row says false, but its timings_json says that the agent failed")
	}
}

// isEmpty is true for the "{}" and "null" that other writers put in place of a null cell.
func isEmpty(object jsonscan.Value) bool {
	for range object.Members() {
		return false
	}
	return true
}

func (c runCells) checkPatch(scan *scanner) {
	checkRedactionFlag(scan, "patch", c.PatchRedacted, c.Patch)
	if orZero(c.PatchRedacted) {
		scan.remark(schema.PatchRedacted, "patch", "if what was replaced is harmless, list it under keep in the config's [redact]",
			"redaction changed the graded patch, so it may no longer apply")
	}
	// Other graders and other agents' logs need not keep a patch.
	isExpected := c.Patch != nil || isFromHarness(c.Run) && c.validation.Get("report").Known() && !scan.fromPublished
	switch isBlank := strings.TrimSpace(orZero(c.Patch)) == ""; {
	case c.Outcome == schema.Resolved && isBlank && isExpected:
		scan.doubt("patch", "the run is resolved, but has no patch")
	case c.Outcome == schema.EmptyPatch && !isBlank && isFromHarness(c.Run):
		scan.doubt("patch", "the grader found the patch empty, but the run has one")
	}
}

// checkSummaryChecksum checks that a summary comes with the checksum of its file.
func (c runCells) checkSummaryChecksum(scan *scanner) {
	switch sum := c.SourceSummarySHA256; {
	case scan.isUnknown(sum == nil || c.SummaryJSON == nil):
	case (sum == nil) != (c.SummaryJSON == nil):
		scan.contradict("source_summary_sha256", "the row says %s, but summary_json and this column are null together or not at all", show(sum))
	case sum != nil && !sha256Hex.MatchString(*sum):
		scan.contradict("source_summary_sha256", "%s is not a SHA-256", show(sum))
	}
}
