package export

import (
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/assemble/card"
	"github.com/handoff-dataset/handoff-dataset/internal/assemble/notices"
	"github.com/handoff-dataset/handoff-dataset/internal/assemble/schemadoc"
	"github.com/handoff-dataset/handoff-dataset/internal/learn"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/cells"
	"github.com/handoff-dataset/handoff-dataset/internal/support/findings"
	"github.com/handoff-dataset/handoff-dataset/internal/support/version"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
	sourcelicenses "github.com/handoff-dataset/handoff-dataset/source_licenses"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// build writes and validates a release aside. If there is no error it puts it
// in place and returns its manifest.
func build(ctx context.Context, p *plan, report *findings.List) (*schema.Manifest, error) {
	draft, err := release.Begin(p.Out, p.sources()...)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()

	if p.redaction.Learnt, err = learn.FromRuns(ctx, p.study.Folders, p.Jobs, p.stage("learning", len(p.study.Folders))); err != nil {
		return nil, err
	}
	redactor := redact.New(p.redaction)
	licenses, err := p.gatherLicenses(ctx, redactor)
	if err != nil {
		return nil, err
	}
	written, err := writeTables(ctx, p, draft, redactor, report)
	if err != nil {
		return nil, err
	}
	manifest, err := seal(p, draft, redactor, written, licenses)
	if err != nil {
		return nil, err
	}

	// The rows of the event tables were checked as they were written.
	validated := p.stage("validating", 1)
	validation, err := validate.Release(ctx, draft.Dir(), validate.Options{Quick: true, Jobs: p.Jobs})
	if err != nil {
		return nil, err
	}
	validated()
	for _, finding := range validation.Findings {
		// Gathering knows why a text is missing, so its warnings replace the validator's.
		if finding.Code != schema.LicenseMissing {
			report.Add(finding)
		}
	}
	if report.Add(licenses.Findings...); report.Failed() || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return manifest, draft.Commit()
}

// seal adds the card, the licences, the manifest and the checksums to the tables.
func seal(p *plan, draft *release.Draft, redactor *redact.Redactor, written *tableWriter, licenses *sourcelicenses.Collection) (*schema.Manifest, error) {
	dataset := p.config.Dataset
	if err := cells.Redact(redactor, &dataset); err != nil {
		return nil, err
	}
	manifest := p.manifest(redactor, written.models)
	manifest.Tool = schema.Tool{Name: version.Name, Version: version.String()}
	written.tables.Describe(manifest)
	written.tally.Merge(redactor.Tally())
	release.DescribeReview(manifest, written.tally)

	about := card.Study{Manifest: manifest, Dataset: dataset, Counts: &written.counts, Licenses: map[string]string{}}
	for _, entry := range licenses.Entries {
		about.Licenses[entry.Repo] = entry.SPDX
		about.LicenseTextsMissing = about.LicenseTextsMissing || entry.Path == ""
	}
	readme, err := card.Trajectories(about)
	if err != nil {
		return nil, err
	}
	for _, files := range []map[string][]byte{
		{release.CardName: readme, schemadoc.Name: schemadoc.Render(schema.KindTrajectories)},
		notices.Files(schema.KindTrajectories, dataset.License, dataset.Copyright, licenses.Entries),
		licenses.Files,
	} {
		for name, content := range files {
			if err := draft.WriteFile(name, content); err != nil {
				return nil, err
			}
		}
	}
	return manifest, draft.Seal(manifest)
}
