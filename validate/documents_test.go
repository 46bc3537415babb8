package validate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func TestDocumentsThatContradictTheRelease(t *testing.T) {
	edit := func(path, old, replacement string, code schema.Code, want string) damage {
		return damage{name: path + " " + want, want: codes(code), words: words(path, want), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, path, func(text string) string { return regexp.MustCompile(old).ReplaceAllString(text, replacement) })
		}}
	}
	card := func(old, replacement, want string) damage {
		return edit("README.md", old, replacement, schema.CardMismatch, want)
	}
	const everything = `(?s).+`
	testDamage(t, []damage{
		card("license: other", "license: mit", `license as "mit"`),
		card("license_link: LICENSE", "license_link: elsewhere", "license_link"),
		card("is under MIT; see", "is under CC0-1.0; see", "LICENSE does not name"),
		card(`\| 0BSD \|`, "| MIT |", "Main licence"),
		card("This is a mixed-source collection.*", "All of this is MIT.", "does not say which licence"),
		card("SWE-bench is under MIT", "SWE-bench is under GPL-3.0", "the quoted tools"),
		card("recorded from OpenHands", "recorded from Codex", "their logs are of OpenHands"),
		card(`"runs", split="records"`, `"runs", split="train"`, "example loads"),
		card(`source, "runs"`, `source, "tasks"`, "example loads"),
		card("    default: true\n", "$0    data_dir: more\n", "does not name that table's files"),
		card("config_name: runs\n    features", "config_name: runs\n    splits: [{name: records, num_examples: 99}]\n    features", "row counts"),
		card("n<1K", "1M<n<10M", "size_categories"),
		card("pretty_name: .*", "pretty_name: Other", "pretty_name"),
		card("23 runs of 2 tasks", "23 runs of 75 tasks", "its size"),
		card("tasks from SWE-bench", "tasks from Other", "the benchmark"),
		card("checkpoints of .qwen.", "checkpoints of gemma", "main predecessor"),
		card(`\S+ wrote this release`, "9.9 wrote this release", "its writer"),
		card("By The handoff-dataset authors", "By someone", "an author"),
		card(`(?m)^\| Subset \|`, "| Part |", `lacks its table headed "Subset"`),
		card(`\z`, "\n"+strings.Repeat("|a", 2000)+"\n"+strings.Repeat("|-", 2000)+strings.Repeat("\nb", 2000), "more lines and table cells"),
		edit("THIRD_PARTY_NOTICES.md", `\| 0BSD \|`, "| MIT |", schema.CardMismatch, "toyworks/pagelet"),
		edit("THIRD_PARTY_NOTICES.md", "(?s)## Repositories.*", "", schema.CardMismatch, "lacks its table"),
		edit("THIRD_PARTY_NOTICES.md", `MIT: \[OPEN`, "GPL: [OPEN", schema.CardMismatch, "the licence of OpenHands"),
		edit("LICENSE", everything, "", schema.FileMissing, "empty"),
		edit("SCHEMA.md", everything, "\n", schema.FileMissing, "empty"),
		edit("OPENHANDS_LICENSE", everything, "All rights reserved.", schema.CardMismatch, "MIT"),
		{name: "another LICENSE", want: codes(schema.CardMismatch), words: words("LICENSE does not name"), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "LICENSE", func(string) string { return "No one is permitted to submit this." })
		}},
		{name: "LICENSE without its terms", want: codes(schema.CardMismatch), words: words("does not hold those terms"), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "LICENSE", replace("Permission is hereby granted", "Nothing is granted"))
		}},
		{name: "LICENSE for everything", want: codes(schema.CardMismatch), words: words("covers only"), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "LICENSE", replace("covers only the authors' own material", "covers everything"))
		}},
		{name: "OpenHands' licence removed", want: codes(schema.FileMissing), words: words("quotes OpenHands"), apply: func(t *testing.T, dir string) {
			must(t, os.Remove(filepath.Join(dir, "OPENHANDS_LICENSE")))
			releasetest.Reseal(t, dir)
		}},
	})
}

func TestCardMayBeFormattedAndAddedTo(t *testing.T) {
	const ownTables = "\n| Subset | Why |\n|---|---|\n| hard | We like it |\n\n| Subset | Runs |\n|---|---|\n| hard | 3 |\n\n"
	for name, edit := range map[string]func(string) string{
		"padded":         strings.NewReplacer("| ", "|    ", " |", "  |", "---|", "------|").Replace,
		"unpadded":       strings.NewReplacer(" | ", "|", "| ", "|", " |", "|").Replace,
		"no outer pipes": strings.NewReplacer("\n| ", "\n", " |\n| ", "\n", " |\n", "\n").Replace,
		"own tables": func(text string) string {
			return strings.Replace(text, "\n## Loading", ownTables+"## Loading", 1) + ownTables + "## Loading\n"
		},
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
	} {
		for _, dir := range []string{goodRelease(t), releasetest.Copy(t, filepath.Join("testdata", "format1"))} {
			t.Run(name, func(t *testing.T) {
				releasetest.EditFile(t, dir, "README.md", edit)
				wantClean(t, check(t, dir, validate.Options{Quick: true}))
			})
		}
	}
}

func TestEditedDocumentIsNamedAsThat(t *testing.T) {
	for path, hint := range map[string]string{"README.md": "sections_file", "LICENSE": "license and copyright", "SCHEMA.md": "named in files"} {
		dir := goodRelease(t)
		editRaw(t, filepath.Join(dir, path), func(text string) string { return text + "More.\n" })
		result := check(t, dir, validate.Options{})
		wantFinding(t, result, schema.ChecksumMismatch, path, "was edited", "the data is intact", "keep a copy", hint)
		if len(result.Findings) != 1 {
			t.Errorf("want one finding, got:\n%s", list(result))
		}

		testenv.WriteFile(t, filepath.Join(dir, runsShard), "damaged")
		if text := list(check(t, dir, validate.Options{})); strings.Contains(text, "intact") {
			t.Errorf("a shard is damaged, but the findings are:\n%s", text)
		}
	}
	dir := goodRelease(t)
	editRaw(t, filepath.Join(dir, "README.md"), strings.NewReplacer("\n", "\r\n").Replace)
	wantFinding(t, check(t, dir, validate.Options{}), schema.ChecksumMismatch, "line endings", "core.autocrlf")
}

func TestOnlyTasksWithRunsNeedALicence(t *testing.T) {
	dir := goodRelease(t)
	editClaims(t, dir, func(m *schema.Manifest) { m.Tasks = append(m.Tasks, "psf__requests-1") })
	result := check(t, dir, validate.Options{Publishing: true})
	wantErrors(t, result)
	wantFinding(t, result, schema.TaskWithoutRuns, "psf__requests-1")

	releasetest.EditFile(t, dir, "source_licenses.json", func(string) string { return "[]" })
	wantErrors(t, check(t, dir, validate.Options{Publishing: true}), schema.LicenseMissing)
}
