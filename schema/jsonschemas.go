package schema

import "embed"

//go:embed json/*.schema.json
var jsonSchemas embed.FS

// JSONSchema returns the JSON Schema of "manifest", of "config", or of an
// allowlisted column such as "summary_json". A column's schema is its allowlist.
func JSONSchema(name string) (document []byte, ok bool) {
	document, err := jsonSchemas.ReadFile("json/" + name + ".schema.json")
	return document, err == nil
}
