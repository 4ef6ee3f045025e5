package workspace

import (
	"github.com/capi-ls/capi-ls/internal/base/ledger"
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
}

// Exclusions returns a gap for each path that was named, and that the workspace's settings leave out.
func (w *Workspace) Exclusions() (gaps []Gap) {
	for _, path := range w.Excluded {
		gaps = append(gaps, Gap{
			Reason: ledger.Excluded, File: Unread(path),
			Detail: "it is excluded", Remedy: "take it out of --exclude, or of exclude in .capi-ls.yaml",
		})
	}
	return gaps
}
