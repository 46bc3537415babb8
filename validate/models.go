package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/config"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// wrongModel words a model_mismatch for a run that records id.
func (s *studyChecker) wrongModel(label string, id *string) (message, hint string) {
	want := s.design.models[label]
	const hintMove = "move the run to the right agent's folder, or list it under [exclude]"
	hint = "correct [models] in the config, " + hintMove
	switch {
	case want == "":
		return fmt.Sprintf("records the model %s, but the manifest has no model for %s", show(id), show(label)), hintEdited
	case !s.design.pinned[label]:
		return fmt.Sprintf("records the model %s, but other runs of %s record %s", show(id), show(label), show(want)), hint
	case s.isBuiltIn(label):
		return fmt.Sprintf("records the model %s, but %s stands for %s, a built-in default", show(id), show(label), show(want)),
			fmt.Sprintf("if %s means another model in this study, add %s = %s under [models] in the config; else %s", show(label), show(label), show(id), hintMove)
	}
	return fmt.Sprintf("records the model %s, but %s stands for %s", show(id), show(label), show(want)), hint
}

// isBuiltIn reports whether a label stands for the id that it has without a config.
func (s *studyChecker) isBuiltIn(label string) bool {
	return s.config.BuiltInModels && config.IsBuiltInModel(label, s.design.models[label])
}

// configuredModel returns the model id in agent_config_json, where OpenHands, mini-swe-agent or ATIF keeps it.
func configuredModel(agent jsonscan.Value) *string {
	return cmp.Or(openhands.Model(agent), source.Optional(agent.Get("model", "model_name").String()), source.Optional(agent.Get("model_name").String()))
}

// checkModels checks each run's model against its label's, and makes the identity table.
func (s *studyChecker) checkModels() {
	// A label that was made from its model's id needs no config to vouch for it.
	identities, namedByFolder := map[string]*Identity{}, map[string]bool{}
	for _, r := range s.runs {
		label := r.place.Agent()
		if identities[label] == nil {
			identities[label] = &Identity{Label: label, Model: s.design.models[label], Pinned: s.design.pinned[label]}
		}
		s.checkRunModel(r, identities[label])
		namedByFolder[label] = namedByFolder[label] || r.fromHarness
	}
	for _, label := range slices.Sorted(maps.Keys(identities)) {
		identity := identities[label]
		s.result.Models = append(s.result.Models, *identity)
		if claimed, ok := s.manifest.Models[label]; ok && claimed != identity.Model {
			says := "the config says"
			if s.isBuiltIn(label) {
				says = "the config has no [models], and the built-in default is"
			}
			s.fail(schema.Finding{
				Code: schema.ModelMismatch, Path: release.ManifestName, JSONPath: "models." + label,
				Message: fmt.Sprintf("the manifest says %s, but %s %s", show(claimed), says, show(identity.Model)),
				Hint:    "export the release again with this config, or correct [models] in it",
			})
		}
		if !identity.Pinned && identity.Model != "" && namedByFolder[label] {
			s.warn(schema.Finding{
				Code:    schema.ModelUnpinned,
				Message: fmt.Sprintf("the config does not say which model %s stands for, so its runs were only compared with each other", show(label)),
				Hint:    fmt.Sprintf("if that is right, add %s = %s under [models] in the config", show(label), show(identity.Model)),
			})
		}
	}
}

func (s *studyChecker) checkRunModel(r *run, identity *Identity) {
	identity.Runs++
	wrongEvents := false
	for _, found := range []*tally{r.events.found, r.trajectory.found} {
		if found != nil {
			identity.FullStateEvents += found.rightModels
			wrongEvents = wrongEvents || found.wrongModel
		}
	}
	if same(r.configured, &identity.Model) {
		identity.Configurations++
	}

	finding := schema.Finding{Code: schema.ModelMismatch, RunID: r.id, Table: nameOf[schema.Run](), Column: "model"}
	switch {
	case r.model != nil && *r.model != identity.Model:
		finding.Message, finding.Hint = s.wrongModel(identity.Label, r.model)
	case r.configured != nil && *r.configured != identity.Model:
		finding.Column = "agent_config_json"
		finding.Message, finding.Hint = s.wrongModel(identity.Label, r.configured)
	case r.model == nil && r.configured != nil:
		finding.Message, finding.Hint = fmt.Sprintf("the row says null, but its agent_config_json records %s", show(r.configured)), hintEdited
	case r.model == nil:
		identity.Unrecorded++
		s.warnOfUnrecordedModel(r)
	}
	if finding.Message != "" {
		s.fail(finding)
	}
	if finding.Message != "" || wrongEvents {
		identity.Mismatched++
	}
}

func (s *studyChecker) warnOfUnrecordedModel(r *run) {
	finding := schema.Finding{
		Code: schema.ModelUnrecorded, RunID: r.id, Table: nameOf[schema.Run](),
		Message: "the run has no native agent configuration, so only its folder's name says which model it used",
		Hint:    "restore its state.json, or list the run under [exclude] in the config",
	}
	if !r.fromHarness {
		finding.Message = "the run's log does not say which model it used"
		finding.Hint = "restore the file with its configuration, if it had one, or list the run under [exclude] in the config"
	}
	s.warn(finding)
}
