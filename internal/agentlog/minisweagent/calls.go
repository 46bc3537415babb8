package minisweagent

import (
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// structuredCalls returns the calls that the model made through its API.
func structuredCalls(record jsonscan.Value) (calls []jsonscan.Value) {
	for _, call := range record.Get("tool_calls").Elements() {
		calls = append(calls, call)
	}
	for _, item := range record.Get("output").Elements() {
		if item.Get("type").Is("function_call") {
			calls = append(calls, item)
		}
	}
	return calls
}

// function returns the part of a call that has its name and arguments.
func function(call jsonscan.Value) jsonscan.Value {
	if nested := call.Get("function"); nested.Known() {
		return nested
	}
	return call
}

// fences are the ways to mark a command in text, those of version 2 first.
var fences = []*regexp.Regexp{
	regexp.MustCompile("(?s)```mswea_bash_command\\s*\n(.*?)\n```"),
	regexp.MustCompile("(?s)<mswea_bash_command>(.*?)</mswea_bash_command>"),
	regexp.MustCompile("(?s)```bash\\s*\n(.*?)\n```"),
	regexp.MustCompile("(?s)<bash_code>(.*?)</bash_code>"),
}

// commandsInText returns what the agent ran of a message without structured calls.
// Version 2 records that. Version 1 runs a command if the text has exactly one.
func commandsInText(record jsonscan.Value) (commands []string) {
	if actions := record.Get("extra", "actions"); actions.Kind() == jsonscan.Array {
		for _, action := range actions.Elements() {
			commands = append(commands, action.Get("command").String())
		}
		return commands
	}
	text := said(record)
	for _, fence := range fences {
		switch found := fence.FindAllStringSubmatch(text, 2); len(found) {
		case 0:
		case 1:
			return []string{strings.TrimSpace(found[0][1])}
		default:
			return nil
		}
	}
	return nil
}

// said returns the text of a chat message, or of the messages in a response.
func said(record jsonscan.Value) string {
	text := agentlog.Content(record.Get("content"))
	for _, item := range record.Get("output").Elements() {
		if item.Get("type").Is("message") {
			text = agentlog.Join(text, agentlog.Content(item.Get("content")))
		}
	}
	return text
}
