package revision

import (
	"path"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// History answers for the commits up to a base. A nil one knows nothing.
type History struct {
	commit *commit
	tags   sync.Map // from a repository to a func() []string
	charts sync.Map // from a folder to a func() string
}

// locate returns the repository that holds a folder, or nil, and the folder's name in it.
func (h *History) locate(dir string) (*git.Repository, string) {
	if h == nil || dir == "" {
		return nil, ""
	}
	dir = boundary.Real(dir)
	for repository := range h.commit.bases {
		if name, inside := repository.Relative(dir); inside && git.TopAbove(dir) == repository.Top {
			return repository, name
		}
	}
	return nil, ""
}

// EditedSinceVersion returns the commit that gave a chart its version, if the chart has been edited since. Otherwise it is "".
func (h *History) EditedSinceVersion(chartDir string) string {
	repository, name := h.locate(chartDir)
	if repository == nil {
		return ""
	}
	ask, _ := h.charts.LoadOrStore(chartDir, sync.OnceValue(func() string {
		base := h.commit.bases[repository]
		if commit := repository.LastChange(base, path.Join(name, workspace.ChartFile), "^version:"); repository.Differs(commit, base, name) {
			return commit
		}
		return ""
	}))
	return ask.(func() string)()
}

// IsTag reports whether the repository of a folder has a tag of some name.
func (h *History) IsTag(dir, name string) bool {
	if name == "" || name == "HEAD" || name == "main" || name == "master" {
		return false
	}
	repository, _ := h.locate(dir)
	if repository == nil {
		return false
	}
	ask, _ := h.tags.LoadOrStore(repository, sync.OnceValue(repository.Tags))
	return slices.Contains(ask.(func() []string)(), name)
}
