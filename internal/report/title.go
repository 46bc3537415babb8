package report

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// stockTitle is what version 0.1.0 put on the card of every release whose author gave no name.
const stockTitle = "Coding-agent handoff trajectories"

// title returns the name that the author gave the release, else that of its folder, and its version.
func (s *source) title() string {
	dataset := cmp.Or(s.Manifest.Dataset, new(schema.Dataset))
	name := dataset.PrettyName
	if s.Manifest.Dataset == nil {
		name = s.cardTitle()
	}
	if name == stockTitle {
		name = ""
	}
	folder, _ := filepath.Abs(s.Dir)
	name = cmp.Or(strings.TrimSpace(name), dataset.RepoID, filepath.Base(folder))
	if dataset.Version != "" {
		name += ", version " + dataset.Version
	}
	return name
}

// cardTitle returns "" if there is no card, or it has no front matter.
func (s *source) cardTitle() string {
	card, _ := s.ReadFile(release.CardName)
	text, _, _ := strings.Cut(string(card), "\n---")
	var matter struct {
		PrettyName string `yaml:"pretty_name"`
	}
	if yaml.Unmarshal([]byte(text), &matter) != nil {
		return ""
	}
	return matter.PrettyName
}
