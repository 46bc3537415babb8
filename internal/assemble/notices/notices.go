// Package notices writes the licence files at the root of a release.
package notices

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
)

// The files that Files returns. A continuity release has only the first two.
const (
	LicenseName    = "LICENSE"
	ThirdPartyName = "THIRD_PARTY_NOTICES.md"
	OpenHandsName  = "OPENHANDS_LICENSE"
	SWEBenchName   = "SWEBENCH_LICENSE"
)

const (
	openHandsCopyright = "Copyright (c) 2026 OpenHands contributors"
	sweBenchCopyright  = "Copyright (c) 2023 Carlos E Jimenez, John Yang, Alexander Wettig, Shunyu Yao, Kexin Pei, Ofir Press, Karthik R Narasimhan"
)

//go:embed mit.txt
var mitTerms string

// Files returns the licence files of a release, by name. In a trajectory release, license and
// copyright describe the authors' own material, and "" means MIT and the dataset's authors.
// In a continuity release they are the benchmark's licence and credit, and nothing is assumed.
// Both must already be redacted.
func Files(kind schema.Kind, license, copyright string, entries []sourcelicenses.Entry) map[string][]byte {
	license, copyright = strings.TrimSpace(license), strings.TrimSpace(copyright)
	if kind == schema.KindContinuity {
		return benchmarkFiles(license, copyright)
	}
	return map[string][]byte{
		LicenseName:    []byte(ownLicense(license, copyright)),
		ThirdPartyName: []byte(thirdParties(entries)),
		OpenHandsName:  []byte(mit(openHandsCopyright)),
		SWEBenchName:   []byte(mit(sweBenchCopyright)),
	}
}

func mit(copyrightLine string) string {
	return "MIT License\n\n" + copyrightLine + "\n\n" + strings.ReplaceAll(mitTerms, "\r\n", "\n")
}

const scope = `
---

This licence covers only the authors' own material: the selection, arrangement,
annotation and documentation of this dataset. The code, issues, prompts and
other text that the runs quote keep their own terms. See THIRD_PARTY_NOTICES.md.
`

func ownLicense(license, copyright string) string {
	if license == "" || strings.EqualFold(license, "MIT") {
		return mit(copyrightLine(copyright)) + scope
	}
	return copyrightLine(copyright) + "\n\n" + namedLicense("The authors' own material", license) + scope
}

// copyrightLine accepts a holder with or without the word in front. It adds no
// year, because a release must not depend on the clock.
func copyrightLine(holder string) string {
	lower := strings.ToLower(holder)
	switch {
	case holder == "":
		return "Copyright (c) the authors of this dataset"
	case strings.HasPrefix(lower, "copyright"):
		return holder
	case strings.HasPrefix(lower, "(c)"), strings.HasPrefix(lower, "©"):
		return "Copyright " + holder
	}
	return "Copyright (c) " + holder
}

func namedLicense(what, license string) string {
	return fmt.Sprintf("%s is licensed under %s.\nThe SPDX License List has the text of each licence that it names: https://spdx.org/licenses/\n", what, license)
}

const thirdPartyIntroduction = `# Third-party notices

This dataset is a collection from many sources. [LICENSE](LICENSE) covers only the
authors' own material. Whatever the runs quote keeps the terms of its source.

## Tools and tasks

| Source | What the runs quote | Licence |
|---|---|---|
| [OpenHands](https://github.com/OpenHands/software-agent-sdk) | System prompts, tool descriptions and skill documents | MIT: [OPENHANDS_LICENSE](OPENHANDS_LICENSE) |
| [SWE-bench](https://github.com/SWE-bench/SWE-bench) | Tasks and grading reports | MIT: [SWEBENCH_LICENSE](SWEBENCH_LICENSE) |
| [The Handoff Debt harness](https://github.com/anjilab/agent-handoff-debt) | Task and takeover prompts | MIT |

## Repositories

Events, prompts and patches quote the source code, tests and issues of the repositories below.
The ` + "`source_license`" + ` column of ` + "`runs`" + ` gives each run's licence, and
[source_licenses.json](source_licenses.json) says which text belongs to which task.

An id names a repository's main licence only: a run can print bundled code that has another.
The ids are model-labelled, or set by the dataset's authors, and are not legal advice.
NOASSERTION means that the licence was not determined.

| Repository | Licence | Texts | Note |
|---|---|---|---|
`

const modelOutput = `
## Model output

The agents' messages, notes and patches were written by the models that the dataset card
names. The terms of those models may limit what you do with their output.
`

func thirdParties(entries []sourcelicenses.Entry) string {
	var page strings.Builder
	page.WriteString(thirdPartyIntroduction)
	for len(entries) > 0 {
		first := entries[0]
		end := slices.IndexFunc(entries, func(e sourcelicenses.Entry) bool { return e.Repo != first.Repo })
		if end < 0 {
			end = len(entries)
		}
		var texts []string
		for _, entry := range entries[:end] {
			texts = append(texts, textLink(entry))
		}
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", display.Markdown(first.Repo), display.Markdown(first.SPDX), strings.Join(texts, ", "), first.Note)
		entries = entries[end:]
	}
	page.WriteString(modelOutput)
	return page.String()
}

func textLink(entry sourcelicenses.Entry) string {
	if entry.Path == "" {
		return "**missing for " + display.Count(len(entry.Tasks), "task") + "**"
	}
	parts := strings.SplitN(entry.Path, "/", 3)
	return fmt.Sprintf("[%s](%s)", display.Markdown(parts[len(parts)-1]), strings.ReplaceAll(entry.Path, " ", "%20"))
}
