package validate

import (
	"encoding/json"

	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
)

// checkLicenses checks that each task has a licence text, and that the release
// holds every text that its index names, such as an Apache NOTICE.
func (c *checker) checkLicenses() {
	index, ok := c.readIntact(sourcelicenses.IndexName)
	if !ok {
		return
	}
	missing, err := sourcelicenses.Missing(index, c.manifest)
	var entries []sourcelicenses.Entry
	if err == nil {
		err = json.Unmarshal(index, &entries)
	}
	if err != nil {
		c.failToRead(sourcelicenses.IndexName, err)
		return
	}
	for _, finding := range missing {
		c.warn(finding)
	}

	sums := map[string]string{}
	for _, file := range c.manifest.Files {
		sums[file.Path] = file.SHA256
	}
	for _, entry := range entries {
		if entry.Path != "" && sums[entry.Path] != entry.SHA256 {
			c.warn(schema.Finding{
				Code: schema.LicenseMissing, Path: entry.Path, Hint: hintEdited,
				Message: sourcelicenses.IndexName + " names this text, but the release lacks it or holds another",
			})
		}
	}
}
