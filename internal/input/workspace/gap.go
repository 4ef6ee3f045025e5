package workspace

import (
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Gap is a file or an object that was not checked, or only in part.
type Gap struct {
	Reason ledger.Reason
	File   *File
	Span   text.Span
	// Kind and Name are those of the object, or empty where a whole file was skipped.
	Kind, Name string
	// Detail says why, as a clause that can follow "since". Remedy is an instruction that would get it checked.
	Detail, Remedy string
	// IsAccepted marks a gap that the configuration lists, and that does not fail a strict check.
	IsAccepted bool
}

// OutsideGap returns the gap for a link that leads out of the repository.
func OutsideGap(path string) Gap {
	return Gap{Reason: ledger.Outside, File: Unread(path), Detail: "it leads outside the repository", Remedy: boundary.Remedy}
}

// Exclusions returns a gap for each path that was named and that the workspace's settings leave out, and for each link and each
// setting that leads out of the repository.
func (w *Workspace) Exclusions() (gaps []Gap) {
	for _, path := range w.Excluded {
		gaps = append(gaps, Gap{
			Reason: ledger.Excluded, File: Unread(path),
			Detail: "it is excluded", Remedy: "take it out of --exclude, or of exclude in .capi-ls.yaml",
		})
	}
	for _, path := range w.Outside {
		if Within(w.Asked, path) {
			gaps = append(gaps, OutsideGap(path))
		}
	}
	for _, setting := range w.Config.Outside {
		gap := OutsideGap(w.Config.Path)
		gap.File, gap.Span, gap.Detail = newFile(w.Config.Path, w.Config.Source.Text, placeholder.Values{}), setting.Span, setting.Message
		gaps = append(gaps, gap)
	}
	return gaps
}
