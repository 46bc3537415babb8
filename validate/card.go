package validate

import (
	"path"

	"github.com/handoff-dataset/handoff-dataset/internal/assemble/card"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkCard checks that the card loads the tables and gives their figures.
// What it shares with the manifest has been compared with the rows by now.
func (c *checker) checkCard() {
	for name := range c.tables {
		for _, shard := range c.release.Shards(name) {
			if loaded, _ := path.Match("data/"+name+"/data-*.parquet", shard); !loaded {
				c.fail(schema.Finding{
					Code: schema.CardMismatch, Path: shard, Hint: hintEdited,
					Message: "the card's config loads only data/" + name + "/data-*.parquet, so readers would miss this shard",
				})
			}
		}
	}

	readme, ok := c.readIntact(release.CardName)
	if !ok {
		return
	}
	var counts *card.Counts
	if runs := stateOf[schema.Run](c); runs != nil && runs.complete() {
		counts = &c.counts
	}
	var stored []schema.Table
	for _, declared := range schema.Tables(c.manifest.Kind) {
		stored = append(stored, c.tables[declared.Name].stored)
	}
	for _, problem := range card.Check(readme, c.manifest, stored, counts) {
		c.fail(schema.Finding{Code: schema.CardMismatch, Path: release.CardName, Message: problem, Hint: hintEdited})
	}
}
