package source

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// localFolder is a repository on disk, with a folder for each version.
type localFolder struct {
	*fetcher
	path string
}

// localPath reads a path or a file URL, in which a Windows drive follows a slash.
func localPath(location string) string {
	if address, err := url.Parse(location); err == nil && address.Scheme == "file" {
		location = address.Path
	}
	if rest := strings.TrimPrefix(location, "/"); filepath.VolumeName(rest) != "" {
		location = rest
	}
	return filepath.FromSlash(location)
}

func (l localFolder) versions(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(l.path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (l localFolder) file(_ context.Context, version, name string) (crd.Stream, error) {
	stream, err := crd.ReadFile(filepath.Join(l.path, version, name))
	if err == nil {
		l.Progress(stream.Origin, 0, int64(len(stream.Text)))
	}
	return stream, err
}

// webFolder is a repository that serves VERSION/FILE under one address, as GitLab's generic packages do.
type webFolder struct {
	*fetcher
	base, token string
}

// newWebFolder keeps the token for the addresses that clusterctl takes to be GitLab's.
func newWebFolder(f *fetcher, base, gitlabToken string) webFolder {
	if !strings.HasPrefix(base, "https://gitlab.") || !strings.Contains(base, "/api/v4/projects/") {
		gitlabToken = ""
	}
	return webFolder{f, base, gitlabToken}
}

// versions finds none, since such a folder cannot be listed.
func (webFolder) versions(context.Context) ([]string, error) { return nil, nil }

func (w webFolder) file(ctx context.Context, version, name string) (crd.Stream, error) {
	return w.download(ctx, request{url: w.base + "/" + version + "/" + name, token: w.token})
}
