package impact

import (
	"cmp"
	"fmt"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// findUnrendered records the releases that have changed, and that could not be rendered on one side, or only in part.
func (f *fileComparison) findUnrendered() {
	var changed []*workspace.File
	for _, file := range f.changed {
		changed = append(changed, file.latest(), cmp.Or(file.old, file.current))
	}
	for _, pair := range build.PairReleases(f.before, f.after, changed) {
		f.noteUnrendered(pair.After, pair.Before, "after")
		f.noteUnrendered(pair.Before, pair.After, "before")
	}
}

func (f *fileComparison) noteUnrendered(unit, twin *build.Unit, when string) {
	if unit == nil || unit == twin || unit.Outcome.IsChecked() || twin != nil && unit.InstallsAlike(twin) {
		return
	}
	detail, remedy := unit.Outcome.Detail, cmp.Or(unit.Outcome.Remedy, "`capi-ls check` says why")
	if twin == nil || twin.Outcome != unit.Outcome {
		detail = when + " the change, " + detail
	}
	if twin != nil && twin.Outcome != unit.Outcome { // what the other side has may be in the part that is missing here
		f.unrendered[unit], f.unrendered[twin] = true, true
	}
	if when == "before" && unit.Outcome.Reason == ledger.Remote {
		remedy += " with --base"
	}
	if twin == nil && when == "before" && f.applied.Uninstalls(unit) {
		detail = "it is removed, and all that it has applied is deleted; " + detail
	}
	f.broken = f.broken || when == "after" && unit.Outcome.IsRefused()
	at := unit.Definition()
	f.skipAt(workspace.Gap{
		Reason: cmp.Or(unit.Outcome.Reason, ledger.Unreadable), File: at.File, Span: at.KeySpan(), Kind: unit.Noun, Name: unit.Name,
		Detail: fmt.Sprintf("%s %q: %s", unit.Noun, unit.Name, detail), Remedy: remedy,
	})
}

// isUnbuilt reports whether an object's unit was not built alike on both sides.
func (f *fileComparison) isUnbuilt(object *build.Object) bool {
	return f.unbuilt[object.Unit.File.Path] || f.unrendered[object.Unit]
}
