package synth

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

const filesPerTask = 40

// corpus is the text that all tasks share.
type corpus struct {
	root fs.FS
	// sources are the files from which each task draws its repository.
	sources      []string
	systemPrompt string
	// skills is the long list that the SDK repeats in every saved state.
	skills prepared
}

// Generated tables and key material are not like the code that agents read.
var unwanted = regexp.MustCompile(`testdata|crypto|vendor|(^|/)z|tables|rewrite|opGen`)

func loadCorpus(ctx context.Context, light bool) (*corpus, error) {
	goroot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("finding Go's sources with `go env GOROOT`: %w", err)
	}
	c := &corpus{root: os.DirFS(strings.TrimSpace(string(goroot)))}
	err = fs.WalkDir(c.root, "src", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || unwanted.MatchString(path) {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Size() > 8_000 && info.Size() < 120_000 {
			c.sources = append(c.sources, path)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("listing Go's sources: %w", err)
	}
	const sampled = 150
	if len(c.sources) < sampled {
		return nil, fmt.Errorf("GOROOT has only %d usable source files; install a Go toolchain with its sources", len(c.sources))
	}

	var comments strings.Builder
	for i := 0; i < len(c.sources); i += len(c.sources) / sampled {
		file, err := c.read(c.sources[i])
		if err != nil {
			return nil, err
		}
		comments.WriteString(prose(file))
	}
	promptSize, skillSize, skillCount := 40_000, 6_000, 40
	if light {
		promptSize, skillSize, skillCount = 300, 0, 1
	}
	rest := comments.String()
	take := func(size int) string {
		part := clip(rest, size)
		rest = rest[len(part):]
		return part
	}
	c.systemPrompt = take(promptSize)
	var skills list
	for i := range skillCount {
		name := fmt.Sprintf("skill-%d", i)
		skills = append(skills, object{
			{"name", name}, {"content", take(skillSize)},
			{"source", home + "/.openhands/cache/skills/public-skills/skills/" + name + "/SKILL.md"},
		})
	}
	c.skills = prepare(skills)
	return c, nil
}

func (c *corpus) read(path string) (lines []string, err error) {
	content, err := fs.ReadFile(c.root, path)
	return strings.Split(strings.TrimSuffix(strings.ToValidUTF8(string(content), "?"), "\n"), "\n"), err
}

// prose returns a file's comments, without its licence header.
func prose(lines []string) string {
	var text strings.Builder
	for _, line := range lines[min(6, len(lines)):] {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
			text.WriteString(comment + "\n")
		}
	}
	return text.String()
}

// clip cuts text to at most size bytes, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}
