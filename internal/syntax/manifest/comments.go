package manifest

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Comments returns the span of each comment in the document, from its # to the end of its line.
func (d *Document) Comments() []text.Span {
	var comments []text.Span
	source, done := d.File.Text, d.Span.Start
	scanTo := func(end int) {
		for done < end {
			hash := strings.IndexByte(source[done:end], '#')
			if hash < 0 {
				break
			}
			comment := text.Span{Start: done + hash, End: text.LineEnd(source, done+hash)}
			comments, done = append(comments, comment), comment.End
		}
	}
	if root := d.Root(); root != nil {
		root.Walk(nil, func(_ Path, node *Node, _ bool) {
			if node.Kind != Scalar {
				return
			}
			if scanTo(node.Span.Start); node.Style == Block {
				scanTo(text.LineEnd(source, node.Span.Start))
			}
			done = max(done, node.Span.End)
		})
	}
	scanTo(d.Span.End)
	return comments
}
