package cells

import (
	"fmt"
	"reflect"

	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Redact redacts, in place, every string and JSON cell of the row that row points to.
func Redact(redactor *redact.Redactor, row any) error {
	for cell := range texts(row) {
		if cell.Kind() == reflect.String {
			if redacted := redactor.Text(cell.String()); redacted != cell.String() {
				cell.SetString(redacted)
			}
		} else if !cell.IsNil() {
			redacted, err := redactor.JSON(make([]byte, 0, cell.Len()), cell.Bytes())
			if err != nil {
				return fmt.Errorf("a JSON cell of a %T: %w", row, err)
			}
			cell.SetBytes(redacted)
		}
	}
	return nil
}
