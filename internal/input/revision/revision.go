// Package revision reads a workspace as it was before a change: at a git revision, or in another file or folder.
//
// It says which files it could not read that way, and knows nothing of what is done with the two states.
package revision

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Past is an earlier state of the files.
type Past interface {
	// Load returns a workspace in that state. Today's CRDs and configuration apply to it, with the variables and the
	// releases of that time.
	Load(w *workspace.Workspace) (*Base, error)
}

// Base is a workspace before a change.
type Base struct {
	*workspace.Snapshot
	// NotCompared lists the files and folders that may have changed, and whose earlier state cannot be known. The snapshot lacks them.
	NotCompared []workspace.Gap
	// Generators are the sources of tools that make manifests, on either side of the change, in order of path.
	Generators []string
	// OwnPaths hold the files that stand for the paths asked for, if they lie somewhere else.
	OwnPaths []string
	// History is nil unless the base is a commit.
	History *History
}

func newBase(w *workspace.Workspace, source workspace.Source, tree workspace.Tree, listing workspace.Listing,
	notCompared []workspace.Gap) *Base {
	// What a link hides on one side of the change must not seem to be deleted or created.
	listing.Files = slices.DeleteFunc(listing.Files, func(path string) bool { return workspace.Within(w.Outside, path) })
	for _, path := range listing.Outside {
		if !slices.Contains(w.Outside, path) {
			gap := workspace.OutsideGap(path)
			gap.Detail = "it led outside the repository before the change"
			notCompared = append(notCompared, gap)
		}
	}
	generators := slices.Concat(listing.Generators, w.Generators)
	slices.Sort(generators)
	snapshot := w.From(source, tree, listing.Files, w.SettingsAt(source))
	return &Base{Snapshot: snapshot, NotCompared: notCompared, Generators: slices.Compact(generators)}
}

func notCompared(path, detail, remedy string) workspace.Gap {
	return workspace.Gap{Reason: ledger.NotCompared, File: workspace.Unread(path), Detail: detail, Remedy: remedy}
}
