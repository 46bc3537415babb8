//go:build !unix

package sourcelicenses

import "errors"

func makePipe(string) error { return errors.ErrUnsupported }
