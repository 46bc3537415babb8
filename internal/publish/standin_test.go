package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/handoff-dataset/handoff-dataset/internal/hub"
	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
)

// standInLogin names a variable with a token that only the stand-in knows of.
const standInLogin = "STAND_IN_LOGIN"

// TestMain puts a stand-in for hf first on PATH, so that these tests need only
// Go. The command's own tests use the real one.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hf": func() {
		if os.Args[1] != "upload" { // As in a version without `hf auth token`.
			os.Exit(2)
		}
		_ = os.Setenv("HF_TOKEN", cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv(standInLogin)))
		if err := standInUpload(os.Args[2], os.Args[3], slices.Contains(os.Args, "--private")); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}})
}

// standInUpload makes the repository hold everything in dir, dot names too.
func standInUpload(id, dir string, private bool) error {
	type object = map[string]any
	owner, name, _ := strings.Cut(id, "/")
	if err := post("/api/repos/create", object{"organization": owner, "name": name, "type": "dataset", "private": private}); err != nil {
		return err
	}
	client, err := hub.NewClient(nil)
	if err != nil {
		return err
	}
	listed, err := client.Files(context.Background(), hub.Repo(id), hub.MainBranch)
	if err != nil {
		return err
	}
	files, err := hubtest.ReadFolder(dir)
	if err != nil {
		return err
	}
	var lines []any
	for path := range listed {
		lines = append(lines, object{"key": "deletedFile", "value": object{"path": path}})
	}
	for path, content := range files {
		lines = append(lines, object{"key": "file", "value": object{"path": path, "content": []byte(content)}})
	}
	return post("/api/datasets/"+id+"/commit/main", lines...)
}

func post(path string, lines ...any) error {
	var body bytes.Buffer
	for _, line := range lines {
		if err := json.NewEncoder(&body).Encode(line); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(http.MethodPost, os.Getenv("HF_ENDPOINT")+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("HF_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusConflict {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}
