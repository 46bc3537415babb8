package review

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

var preamble = fmt.Sprintf(`# Decisions on flagged values, each "keep" or "redact". The next export applies them.
# Do not publish this file: it names what you chose to redact.
#
#   "ada@uni.example" = "keep"    one address; it wins over its domain
#   "*@uni.example" = "redact"    every address at a domain
#   "account:black" = "keep"      an account name
#   "sha256:<hex>" = "redact"     a possible credential, by its digest
version = %d
`, version)

// Decide records a decision, with an optional comment, and saves the file.
func (f *File) Decide(subject Subject, decision Decision, comment string) error {
	return f.edit(func(current *File) string {
		text := current.text
		newline := "\n"
		if strings.Contains(text, "\r\n") {
			newline = "\r\n"
		}
		var added string
		if text == "" {
			added = preamble
		} else if !strings.HasSuffix(text, "\n") {
			added = "\n"
		}
		if !current.hasTable {
			added += "\n[" + tableName + "]\n"
		}
		// A JSON string is also a TOML string.
		added += fmt.Sprintf("%s = %q", jsonscan.AppendQuoted(nil, []byte(subject)), decision)
		if comment != "" {
			added += "  # " + display.Line(comment)
		}
		return text + strings.ReplaceAll(added+"\n", "\n", newline)
	})
}

// Forget removes the line with the decision on a subject and saves the file.
func (f *File) Forget(subject Subject) error {
	return f.edit(func(current *File) string {
		e, ok := current.entries[subject.Digest()]
		if !ok {
			return current.text
		}
		return strings.Join(slices.Delete(strings.SplitAfter(current.text, "\n"), e.line-1, e.line), "")
	})
}

// edit changes the file as it is on disk now, since an editor may have saved it meanwhile.
func (f *File) edit(change func(current *File) string) error {
	current, err := Load(f.path)
	if err != nil {
		return err
	}
	changed, err := parse(f.path, change(current))
	if err != nil {
		return err
	}
	if err := replace(f.path, changed.text); err != nil {
		return fmt.Errorf("save the review file: %w", err)
	}
	*f = *changed
	return nil
}

// replace writes a file so that a crash leaves the old text or the new. It keeps links and permissions.
func replace(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		// Some network file systems have no permissions to set.
		_ = temp.Chmod(info.Mode().Perm())
	}
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}
