package validate

import (
	"context"
	"errors"
)

func (s *studyChecker) checkSource(context.Context) error {
	return errors.New("this build cannot compare a release with its run folders")
}
