// Package config reads the TOML file that describes a study and its release.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/handoff-dataset/handoff-dataset/internal/text/jsoncheck"
	"github.com/handoff-dataset/handoff-dataset/internal/text/textfile"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Config is a checked config file, with defaults filled in and paths resolved.
type Config struct {
	// Path is the file that was read, or "" for the defaults.
	Path string `json:"-"`

	Tasks           string            `json:"tasks"`
	MainPredecessor string            `json:"main_predecessor"`
	Dataset         Dataset           `json:"dataset"`
	Licenses        map[string]string `json:"licenses"`
	// Models maps an agent's label to the id that its runs must record.
	Models map[string]string       `json:"models"`
	Expect map[schema.Subset]int64 `json:"expect"`
	// Exclude and Accept map a run id, or a leading part of one, to a reason.
	Exclude map[string]string   `json:"exclude"`
	Accept  map[string]string   `json:"accept"`
	Allow   map[string][]string `json:"allow"`
	Redact  Redact              `json:"redact"`
}

// Dataset is what the card and the licence say about the dataset.
type Dataset struct {
	RepoID      string `json:"repo_id"`
	PrettyName  string `json:"pretty_name"`
	Description string `json:"description"`
	Authors     Names  `json:"authors"`
	Citation    string `json:"citation"`
	License     string `json:"license"`
	Copyright   string `json:"copyright"`
}

// Names is a list that may also be written as one string.
type Names []string

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Names) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(n))
}

// Redact holds the user's additions to and exceptions from redaction.
type Redact struct {
	LiteralsFile string   `json:"literals_file"`
	LiteralsEnv  []string `json:"literals_env"`
	Keep         []string `json:"keep"`
	// ReviewFile is review.toml beside the config unless the config names another.
	ReviewFile string `json:"review_file"`
}

var configSchema = sync.OnceValue(func() *jsoncheck.Schema { return jsoncheck.Compile("config") })

// Load reads a config file. An empty path gives the defaults.
func Load(path string) (*Config, error) {
	config := &Config{Path: path}
	if path != "" {
		if err := config.read(); err != nil {
			return nil, fmt.Errorf("config %s: %w", path, err)
		}
	}
	if config.Models == nil {
		config.Models = map[string]string{
			"qwen":     "openai/Qwen/Qwen3.6-27B",
			"gemma":    "openai/google/gemma-4-31B-it",
			"devstral": "openai/mistralai/Devstral-Small-2-24B-Instruct-2512",
		}
	}
	if config.Dataset.License == "" {
		config.Dataset.License = "MIT"
	}
	return config, nil
}

func (c *Config) read() error {
	text, err := textfile.Read(c.Path)
	if err != nil {
		return fmt.Errorf("%w; `handoff-dataset init RUNS` prints a config to start from", err)
	}
	document, err := tomlToJSON(text)
	if err != nil {
		return err
	}
	if err := configSchema().CheckJSON(document); err != nil {
		if strings.Contains(err.Error(), "expected string, but got object") {
			return fmt.Errorf(`%w; put quotes around a key that holds a dot, as in "gpt-5.5"`, err)
		}
		return fmt.Errorf("%w; docs/config.md lists the keys", err)
	}
	c.Redact.ReviewFile = "review.toml"
	if err := json.Unmarshal(document, c); err != nil {
		return err
	}
	for _, path := range []*string{&c.Tasks, &c.Redact.LiteralsFile, &c.Redact.ReviewFile} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(c.Path), *path)
		}
	}
	return nil
}

func tomlToJSON(text []byte) ([]byte, error) {
	document := map[string]any{}
	// Otherwise the line endings of the file would reach the card through multi-line strings.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if err := toml.Unmarshal(text, &document); err != nil {
		// The line itself is not shown: it may hold a private value.
		if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := failure.Position()
			err = fmt.Errorf("line %d, column %d: %w", line, column, err)
		}
		if strings.Contains(err.Error(), "escape") {
			err = fmt.Errorf("%w; put a path or citation with backslashes in single quotes", err)
		}
		return nil, err
	}
	return json.Marshal(document)
}
