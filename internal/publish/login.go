package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/handoff-dataset/handoff-dataset/internal/hub"
)

// shareLogin makes the client act as the user that hf uploads as. Only hf can log in by OIDC
// or refresh a browser's login, and either token may run out during a long upload.
func shareLogin(ctx context.Context, client *hub.Client, hf string) error {
	if hub.TokenIsFixed() {
		return nil
	}
	// What hf says on standard error is advice for people who run it themselves.
	token, err := exec.CommandContext(ctx, hf, "auth", "token").Output()
	if err == nil && client.UseToken(string(token)) {
		return nil
	}
	// An older hf lacks that command, but has saved what it refreshed.
	if err := client.FindToken(); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if os.Getenv(hub.OIDCVariable) != "" && !client.HasToken() {
		return fmt.Errorf("%s is set, but `hf auth token` gave no token, so the repository cannot be checked: "+
			"run that command to see why, upgrade huggingface_hub, or set HF_TOKEN instead", hub.OIDCVariable)
	}
	return nil
}

// explainUnseen words the error for a repository that hf could write to and the client cannot find.
func explainUnseen(repo hub.Repo) error {
	return fmt.Errorf("hf uploaded to %s, but the upload is not verified, because hf has a login that this command could not get from it: "+
		"set HF_TOKEN to a token that may write to the repository, and run the same command again", repo)
}
