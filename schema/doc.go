// Package schema declares the release format: its tables, the fields that may
// be published, the manifest and the findings that checks report.
//
// Each column is declared once, as a field of a row type such as [Run]. The
// Parquet schema, the dataset card's features, SCHEMA.md and the validator are
// all derived from those declarations.
package schema
