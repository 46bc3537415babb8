package logs

import (
	"bytes"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// kind is what a JSON document is.
type kind uint8

const (
	unknown kind = iota
	// The logs that are read.
	miniLog
	atifLog
	conversationLog
	benchmarkLog
	// The files around them.
	reportFile
	trialResult
	trialConfig
	settingsFile
	// foreignLog is a log of a known format that is not read, and strangeLog other JSON under a log's name.
	foreignLog
	strangeLog
	// damaged is a log or a report that cannot be read.
	damaged
)

func (k kind) isLog() bool { return k >= miniLog && k <= benchmarkLog }

// recognise tells a document by its content. The name counts only for an array of chat messages, and for Harbor's lock.
func recognise(doc jsonscan.Value, name string) kind {
	has := func(path ...string) bool { return doc.Get(path...).Kind() != jsonscan.Absent }
	switch {
	case foreignProgram(doc) != "":
		return foreignLog
	case strings.HasPrefix(doc.Get("trajectory_format").String(), "mini-swe-agent"),
		has("messages") && (has("info", "exit_status") || has("info", "model_stats") || has("info", "mini_version")),
		isMiniMessages(doc, name):
		return miniLog
	case isATIF(doc):
		return atifLog
	case has("instance_id") && (has("test_result") && (has("history") || has("error")) || has("history") && has("metrics")):
		return benchmarkLog
	case isReport(doc):
		return reportFile
	case has("trial_name") && has("task_name"):
		return trialResult
	case has("task") && has("agent") && (has("trial_name") || has("trials_dir")):
		return trialConfig
	case has("job_name"), has("jobs_dir"), has("trial_results"), has("llm", "model"), has("agent", "llm", "model"),
		path.Base(name) == trialLockFile && (has("agent") || has("trials")):
		return settingsFile
	}
	return unknown
}

// miniMarks are what mini-swe-agent's prompts and outputs hold, and other chats do not.
var miniMarks = []string{"<returncode>", "mswea_bash_command", "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT"}

func isMiniMessages(doc jsonscan.Value, name string) bool {
	return first(doc).Get("role").Kind() == jsonscan.String && (strings.Contains(path.Base(name), ".traj") ||
		slices.ContainsFunc(miniMarks, func(mark string) bool { return bytes.Contains(doc.Raw(), []byte(mark)) }))
}

// first returns an array's first element.
func first(array jsonscan.Value) jsonscan.Value {
	for _, element := range array.Elements() {
		return element
	}
	return jsonscan.Value{}
}

// foreignProgram names the program that wrote a document, or a file's first line, if it is one whose logs are not read.
func foreignProgram(doc jsonscan.Value) string {
	has := func(key string) bool { return doc.Get(key).Kind() != jsonscan.Absent }
	recordType := doc.Get("type").String()
	history := first(doc.Get("history"))
	switch {
	case doc.Get("trajectory").Kind() == jsonscan.Array && (has("environment") || has("history") || has("replay_config")):
		return "SWE-agent"
	case isLegacyEvent(doc), isLegacyEvent(first(doc)), isLegacyEvent(history), isLegacyEvent(first(history)),
		has("instance_id") && doc.Get("metadata", "llm_config").Known() && !history.Get("kind").Known():
		return "legacy OpenHands (before the SDK)"
	case recordType != "" && (has("sessionId") || has("leafUuid") || has("parentUuid")), recordType == "file-history-snapshot",
		recordType == "system" && has("subtype") && has("session_id"):
		return "Claude Code"
	case has("payload") && slices.Contains([]string{"session_meta", "turn_context", "response_item", "event_msg"}, recordType),
		recordType == "thread.started", has("id") && has("timestamp") && has("instructions"):
		return "Codex"
	}
	return ""
}

func isLegacyEvent(event jsonscan.Value) bool {
	names := func(key, details string) bool {
		return event.Get(key).Kind() == jsonscan.String && event.Get(details).Kind() == jsonscan.Object
	}
	return event.Get("source").Known() && (names("action", "args") || names("observation", "extras"))
}

// These match the names that the agents and the grader give their files.
var (
	logNames    = regexp.MustCompile(`\.traj(\.json)?$|(^|\.)trajectory(\..*)?\.json$|^output(_errors|\.critic_attempt_\d+)?\.jsonl$`)
	reportNames = regexp.MustCompile(`(^|\.)report\.json$`)
)

// wasLog reports whether text that is not JSON began as a log or a report, by its name or by the keys that it opens with.
func wasLog(name string, text []byte) bool {
	if base := path.Base(name); logNames.MatchString(base) || reportNames.MatchString(base) || chatOpening.Match(text[:min(len(text), 100)]) {
		return true
	}
	for key, value := range leadingMembers(text) {
		switch key {
		case "trajectory_format", "test_result", "resolved_ids", "total_instances", "messages", "trial_name":
			return true
		case "schema_version":
			if strings.HasPrefix(value.String(), "ATIF") {
				return true
			}
		case "info":
			if !value.Known() || value.Get("model_stats").Known() || value.Get("exit_status").Known() {
				return true
			}
		case "agent":
			if value.Get("name").Known() && value.Get("version").Known() {
				return true
			}
		}
	}
	return false
}

var chatOpening = regexp.MustCompile(`^\[\s*\{\s*"role"`)

// leadingMembers yields the members of an object that is cut or damaged, up to the first whose value is, which is then absent.
func leadingMembers(text []byte) iter.Seq2[string, jsonscan.Value] {
	return func(yield func(string, jsonscan.Value) bool) {
		var parser jsonscan.Parser
		rest := text
		next := func(separator byte) (value jsonscan.Value) {
			if rest = rest[jsonscan.SkipSpace(rest, 0):]; len(rest) > 0 && rest[0] == separator {
				var end int
				value, end, _ = parser.ParsePrefix(rest[1:])
				rest = rest[1+end:]
			}
			return value
		}
		for key := next('{'); key.Kind() == jsonscan.String; key = next(',') {
			name := key.String()
			if value := next(':'); !yield(name, value) || value.Kind() == jsonscan.Absent {
				return
			}
		}
	}
}
