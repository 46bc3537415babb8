package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/text/textfile"
)

// findToken looks where the hf command does, so that both act as the same user.
// It returns "" if there is no token.
func findToken() (string, error) {
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return checkToken(token, name)
		}
	}
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join("~", ".cache"))
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	path := expandPath(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	content, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot read the Hub token: %w", err)
	}
	return checkToken(strings.TrimSpace(string(content)), path)
}

func checkToken(token, place string) (string, error) {
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s does not hold just a Hub token: correct it, or run `hf auth login`", place)
	}
	return token, nil
}

// expandPath fills in a leading ~ and those variables that are set.
func expandPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		path = home + path[1:]
	}
	return os.Expand(path, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
}
