package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// File identifies a file's content. In a listing, a large file has a SHA256 and
// any other only a GitBlob; [Copy] gives both.
type File struct {
	Path    string
	Size    int64
	SHA256  string
	GitBlob string
}

// Holds reports whether the listed file f has the content that [Copy] saw.
func (f File) Holds(content File) bool {
	if f.SHA256 != "" { // Its GitBlob is that of a pointer.
		return f.Size == content.Size && f.SHA256 == content.SHA256
	}
	return f.Size == content.Size && f.GitBlob == content.GitBlob
}

// Copy copies content that should have the given size, and hashes it as the Hub
// does. It stops one byte past that size, which is enough to tell.
func Copy(dst io.Writer, src io.Reader, size int64) (File, error) {
	plain, blob := sha256.New(), sha1.New()
	fmt.Fprintf(blob, "blob %d\x00", size)
	n, err := io.Copy(io.MultiWriter(dst, plain, blob), io.LimitReader(src, size+1))
	return File{Size: n, SHA256: hex.EncodeToString(plain.Sum(nil)), GitBlob: hex.EncodeToString(blob.Sum(nil))}, err
}

// Download stores a listed file of a commit in dst, and returns what arrived.
// The caller should check that the listed file [File.Holds] it.
func (c *Client) Download(ctx context.Context, repo Repo, commit string, file File, dst *os.File) (File, error) {
	parts := strings.Split(file.Path, "/")
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	address := fmt.Sprintf("%s/datasets/%s/resolve/%s/%s", c.endpoint, repo, url.PathEscape(commit), strings.Join(parts, "/"))

	var arrived File
	err := c.do(ctx, http.MethodGet, address, nil, func(response *http.Response) error {
		// An earlier attempt may have left a part.
		err := dst.Truncate(0)
		if err == nil {
			arrived, err = Copy(io.NewOffsetWriter(dst, 0), response.Body, file.Size)
		}
		return err
	})
	if err != nil {
		return File{}, fmt.Errorf("cannot download %s from %s: %w", file.Path, repo, err)
	}
	return arrived, nil
}
