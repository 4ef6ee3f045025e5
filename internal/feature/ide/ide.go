// Package ide answers an editor's questions about a snapshot: completion, hover, navigation, rename, symbols, hints and previews.
//
// It works in byte offsets, accepts half-typed text, and knows nothing of LSP or of the disk.
package ide

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Location is a span of a file.
type Location struct {
	Path string
	Span text.Span
}

// maxBlankedLines bounds the parses that one request spends on broken text.
const maxBlankedLines = 6

// mended returns a file as it would be without the lines that do not parse. Offsets stay as they are.
func mended(units *build.Units, file *workspace.File) (*build.Units, *workspace.File) {
	for range maxBlankedLines {
		source := withoutBrokenLines(file.File)
		if source == file.Text || units.ChartOf(file.Path) != "" || units.Plain(file).Templating != "" {
			break
		}
		units = units.With(map[string]string{file.Path: source})
		file = units.File(file.Path)
	}
	return units, file
}

// bareWord is a key without its colon yet. YAML may take it for a string, and fail on the next line.
var bareWord = regexp.MustCompile(`^ *\w[\w./-]*$`)

func withoutBrokenLines(file *manifest.File) string {
	source := file.Text
	for _, problem := range file.Problems {
		if problem.Kind == manifest.Syntax {
			start, end := text.LineStart(source, problem.Span.Start), text.LineEnd(source, problem.Span.Start)
			if above := len(strings.TrimRight(source[:start], " \r\n")); bareWord.MatchString(source[text.LineStart(source, above):above]) {
				start, end = text.LineStart(source, above), above
			}
			source = source[:start] + strings.Repeat(" ", end-start) + source[end:]
		}
	}
	return source
}

// Companions returns some files with those of their classes and templates. Checked together, each fault stays in the file that causes it.
func Companions(units *build.Units, files ...*workspace.File) []*workspace.File {
	all := slices.Clone(files)
	add := func(object *build.Object) {
		if object != nil && units.File(object.File.Path) != nil && !slices.Contains(all, object.File) {
			all = append(all, object.File)
		}
	}
	for i := 0; i < len(all); i++ {
		for _, object := range units.AppliedFrom(all[i]) {
			if !object.Is("ClusterClass") {
				add(model.ClassOf(units, object).Object)
				continue
			}
			for _, ref := range model.Refs(object.Object) {
				add(units.Resolve(object.Unit, ref.Referent).Object)
			}
		}
	}
	return all
}

func isConfig(file *workspace.File) bool { return config.IsPath(file.Path) }

// lineOf names a place for a message.
func lineOf(file *workspace.File, span text.Span) string {
	return fmt.Sprintf("%s:%d", filepath.Base(file.Path), file.Lines().Position(span.Start).Line)
}

func nameOf(object *build.Object) string { return placeholder.Restore(object.Name) }

var namePath = manifest.P("metadata.name")

// contentSpan returns the span of a scalar without its quotes.
func contentSpan(node *manifest.Node) text.Span {
	if node.Kind == manifest.Alias || node.Style == manifest.Plain {
		return node.Span
	}
	return node.SpanOf(0, len(node.Text))
}
