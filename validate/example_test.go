package validate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func ExampleRelease() {
	result, err := validate.Release(context.Background(), "testdata/format1", validate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range result.Findings {
		fmt.Println(finding.Severity, finding.Code, finding.RunID, finding.Message)
	}
	fmt.Println("valid:", result.OK)
	fmt.Println("takeovers:", result.Coverage[schema.MainTakeovers])
	for _, identity := range result.Models {
		fmt.Println(identity.Label, "is", identity.Model)
	}
	// Output:
	// valid: true
	// takeovers: 8
	// gemma is openai/google/gemma-4-31B-it
	// qwen is openai/Qwen/Qwen3.6-27B
}
