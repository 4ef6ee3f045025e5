package yamledit

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// verifiedEdits makes one change inside the collection at a path of a document. The function change alters the tree, and
// returns the edits that say the same in the text, or nil. They are passed on only if the edited text has the tree's value.
//
// Only the nearest collection that can be parsed alone is read and parsed again, so that a change costs as much as that
// collection, however large the document or the file is.
func verifiedEdits(source *manifest.Document, within manifest.Path, change func(*Document) []text.Edit) []text.Edit {
	if part := selfContained(source, within); len(part) > 0 {
		if edits := verifiedEditsIn(source, part, change); edits != nil {
			return edits
		}
	}
	return verifiedEditsIn(source, nil, change)
}

func verifiedEditsIn(source *manifest.Document, part manifest.Path, change func(*Document) []text.Edit) []text.Edit {
	d, err := readPart(source, part, true)
	if err != nil {
		return nil
	}
	// A comment that is indented under the last key belongs to it, as one under any other key does.
	if count := len(d.Root.Children); count > 0 {
		d.trailing = d.Root.Children[count-1].claimIndented(d.trailing)
	}
	edits := change(d)
	if edits == nil || len(d.Root.Children) == 0 || !d.agreesWith(edits) {
		return nil
	}
	return edits
}

// selfContained returns the longest prefix of path that leads to a collection with children. It returns the root's path
// if that collection has an anchor or an alias in it, since those tie it to the rest of the document.
func selfContained(source *manifest.Document, path manifest.Path) manifest.Path {
	at := source.Locate(path)
	for len(at.Path) > 0 && len(at.Node.Entries)+len(at.Node.Items) == 0 {
		at = source.Locate(at.Path.Parent())
	}
	isTied := at.Shared
	at.Node.Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) {
		isTied = isTied || node.Kind == manifest.Alias || node.Anchor != "" && node != at.Node
	})
	if isTied {
		return nil
	}
	return at.Path
}

// agreesWith reports whether the edited text has the value of the tree, the comments that it had, and no new repeated key.
func (d *Document) agreesWith(edits []text.Edit) bool {
	before, after, ok := d.textsAround(edits)
	if !ok {
		return false
	}
	edited := d.parse(after)
	want := slices.Concat([]*Node{d.Root}, d.added)
	hasValue := func(document *manifest.Document, node *Node) bool { return sameValue(document.Value, node.Value()) }
	if !slices.EqualFunc(edited.Documents, want, hasValue) {
		return false
	}
	if len(edited.Problems) == 0 && !strings.Contains(before, "#") {
		return true
	}
	original := d.parse(before)
	return len(edited.Problems) <= len(original.Problems) && slices.Equal(commentsOf(edited), commentsOf(original))
}

// textsAround returns the tree's text before and after some edits, each indented and ended as it is in the file.
func (d *Document) textsAround(edits []text.Edit) (before, after string, ok bool) {
	source := d.source.File.Text
	inSpan := make([]text.Edit, len(edits))
	for i, edit := range edits {
		if !d.lines().Covers(edit.Span) {
			return "", "", false
		}
		inSpan[i] = text.Edit{Span: offsetBy(edit.Span, -d.lines().Start), Text: edit.Text}
	}
	before = d.lines().In(source)
	after, err := text.Apply(before, inSpan)
	margin := strings.Repeat(" ", d.column-min(d.column, d.span.Start-d.lines().Start))
	return margin + before, margin + after, err == nil
}

// lines returns the tree's span with the indentation before it and the line end after it, where it has those.
func (d *Document) lines() text.Span {
	source, span := d.source.File.Text, d.span
	if start := span.Start - d.column; start >= 0 && text.LineStart(source, span.Start) == start {
		if indentation(source[start:span.Start]) == d.column {
			span.Start = start
		}
	}
	if span.End < len(source) && strings.ContainsAny(source[span.End:span.End+1], "\r\n") {
		span.End = text.NextLine(source, span.End)
	}
	return span
}

func offsetBy(span text.Span, by int) text.Span {
	return text.Span{Start: span.Start + by, End: span.End + by}
}

// parse reads a text with the values that the placeholders of the source were given.
func (d *Document) parse(written string) *manifest.File {
	return manifest.ParseToLocate(written, d.source.File.Values)
}

// sameValue compares values as JSON, where 1 is the same number whichever Go type holds it.
func sameValue(a, b any) bool { return manifest.JSON(a) == manifest.JSON(b) }

func commentsOf(file *manifest.File) (comments []string) {
	for _, document := range file.Documents {
		for _, span := range document.Comments() {
			comments = append(comments, strings.TrimSpace(span.In(file.Text)))
		}
	}
	slices.Sort(comments)
	return comments
}
