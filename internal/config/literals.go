package config

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/textfile"
)

// Literals returns the values that the user wants replaced wherever they occur.
// A source that is missing is an error, since its value would be published.
func (r Redact) Literals() ([]string, error) {
	var literals []string
	if r.LiteralsFile != "" {
		lines, err := textfile.Lines(r.LiteralsFile)
		if err != nil {
			return nil, fmt.Errorf("literals_file: %w; create it, or remove the key from the config", err)
		}
		// There are no comments in this file: a password may start with #.
		for i, line := range lines {
			if !utf8.ValidString(line) {
				return nil, fmt.Errorf("%s, line %d: not UTF-8, so it would match nothing; save the file as UTF-8", r.LiteralsFile, i+1)
			}
			if line != "" {
				literals = append(literals, line)
			}
		}
	}
	for _, name := range r.LiteralsEnv {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			return nil, fmt.Errorf("literals_env names %s, which is not set; set it, or remove it from the config", name)
		}
		literals = append(literals, value)
	}
	return literals, nil
}
