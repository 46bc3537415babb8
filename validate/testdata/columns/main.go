// Command columns validates a release, and says which schema it was built with.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func main() {
	result, err := validate.Release(context.Background(), os.Args[1], validate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("first column: %s; ok: %t; findings: %d\n", schema.Run{}.Table().Columns[0].Name, result.OK, len(result.Findings))
}
