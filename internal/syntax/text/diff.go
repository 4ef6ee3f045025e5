package text

import "github.com/aymanbagabas/go-udiff"

// Diff returns the edits, of whole lines, that turn one text into another.
func Diff(before, after string) (edits []Edit) {
	for _, edit := range udiff.Lines(before, after) {
		edits = append(edits, Edit{Span{edit.Start, edit.End}, edit.New})
	}
	return edits
}
