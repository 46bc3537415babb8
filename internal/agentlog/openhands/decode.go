package openhands

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// Decode implements [agentlog.Decoder].
func (f Format) Decode(record jsonscan.Value) agentlog.Step {
	event := f.Event(record)
	if event.Native.Kind() != jsonscan.Object {
		event.Native = record
	}
	native := event.Native
	step := agentlog.Step{Native: native, Turn: native.Get("llm_response_id").String()}
	switch kind := event.kind().String(); kind {
	case "SystemPromptEvent":
		step.Kind, step.Text = agentlog.System, content(native.Get("system_prompt"))
	case "MessageEvent":
		if step.Kind = agentlog.Agent; native.Get("source").Is("user") {
			step.Kind = agentlog.User
		}
		step.Text, step.Added = content(native.Get("llm_message", "content")), content(native.Get("extended_content"))
		step.Reasoning = native.Get("llm_message", "reasoning_content").String()
	case "ActionEvent":
		step.Kind, step.Text, step.Calls = agentlog.Agent, content(native.Get("thought")), []agentlog.Call{call(native)}
		step.Reasoning = cmp.Or(native.Get("reasoning_content").String(), content(native.Get("thinking_blocks")))
	case "ObservationEvent":
		step.Kind, step.Results = agentlog.Output, []agentlog.Result{observed(native)}
	case "AgentErrorEvent":
		result := answer(native)
		result.Text, result.Refused = native.Get("error").String(), true
		step.Kind, step.Results = agentlog.Output, []agentlog.Result{result}
	case "ConversationErrorEvent":
		step.Kind, step.Name, step.Text = agentlog.Failure, native.Get("code").String(), native.Get("detail").String()
	case "ConversationStateUpdateEvent":
		value := native.Get("value")
		step.Kind, step.Name, step.Text = agentlog.State, native.Get("key").String(), cmp.Or(value.String(), value.Get("execution_status").String())
	case "CondensationRequest":
		step.Kind, step.Name = agentlog.State, "Condensation requested"
	case "Condensation":
		step.Kind, step.Text = agentlog.Condensation, native.Get("summary").String()
		for range native.Get("forgotten_event_ids").Elements() {
			step.Forgotten++
		}
	default:
		step.Kind, step.Name, step.Text = agentlog.Other, kind, record.Get("text").String()
	}
	return step
}

func call(event jsonscan.Value) agentlog.Call {
	call := agentlog.Call{
		ID: event.Get("tool_call_id").String(), Tool: event.Get("tool_name").String(),
		Arguments: event.Get("tool_call", "arguments").String(),
	}
	// The SDK leaves the action out when the model's arguments did not validate.
	if action := event.Get("action"); action.Known() {
		call.Input = bytes.Clone(action.Raw())
	}
	return call
}

func answer(event jsonscan.Value) agentlog.Result {
	return agentlog.Result{CallID: event.Get("tool_call_id").String(), Tool: event.Get("tool_name").String()}
}

// longestEmptyContent is more than the size of any list of empty text blocks.
const longestEmptyContent = 200

func observed(event jsonscan.Value) agentlog.Result {
	result, observation := answer(event), event.Get("observation")
	blocks := observation.Get("content")
	result.Operation, result.Text = observation.Get("command").String(), content(blocks)
	result.Opaque = !blocks.Known() || result.Text == "" && len(blocks.Raw()) > longestEmptyContent
	result.ExitCode = cmp.Or(observation.Get("exit_code").Int(), observation.Get("metadata", "exit_code").Int())
	result.TimedOut, result.IsError = isTrue(observation.Get("timeout")), isTrue(observation.Get("is_error"))
	return result
}

func isTrue(value jsonscan.Value) bool { return string(value.Raw()) == "true" }

// content returns the text of a string, of a content block, or of a list of either.
func content(value jsonscan.Value) string {
	switch value.Kind() {
	case jsonscan.Object:
		return cmp.Or(value.Get("text").String(), value.Get("thinking").String())
	case jsonscan.Array:
		var texts []string
		for _, block := range value.Elements() {
			if text := content(block); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	}
	return value.String()
}
