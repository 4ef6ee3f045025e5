package ide

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// chartView is a Helm template as YAML, for one cursor. Its offsets are the template's own.
//
// Between a template's actions lie the branches of its conditions, which together are seldom YAML. So the view keeps only the lines that
// lead to the cursor by their indentation, and the keys beside those.
type chartView struct{ source string }

func isChartTemplate(units *build.Units, file *workspace.File) bool {
	return units.Plain(file).Templating == "Helm" || units.ChartOf(file.Path) != ""
}

var documentSeparator = regexp.MustCompile(`(?m)^---.*`)

// viewOfTemplate returns nil for a cursor inside an action.
func viewOfTemplate(template string, offset int) *chartView {
	actions := gotemplate.Actions(template)
	blank := []byte(template)
	part := text.Span{End: len(template)} // the document or the named template that the cursor is in
	bound := func(span text.Span) {
		if span.End <= offset {
			part.Start = max(part.Start, span.End)
		} else if span.Start >= offset {
			part.End = min(part.End, span.Start)
		}
	}
	for _, action := range actions {
		if action.Span.Start < offset && offset < action.Span.End {
			return nil
		}
		if blankOut(blank, action.Span); action.Keyword == "define" && action.Closer > 0 {
			bound(action.Span)
			bound(actions[action.Closer].Span)
		}
	}
	for _, match := range documentSeparator.FindAllIndex(blank, -1) {
		bound(text.Span{Start: match[0], End: match[1]})
	}
	blankOut(blank, text.Span{End: part.Start})
	blankOut(blank, text.Span{Start: part.End, End: len(blank)})
	keepOnlyPathTo(blank, offset)
	return &chartView{string(blank)}
}

func blankOut(source []byte, span text.Span) {
	for i := span.Start; i < span.End; i++ {
		if source[i] != '\n' && source[i] != '\r' {
			source[i] = ' '
		}
	}
}

func keepOnlyPathTo(blank []byte, offset int) {
	source := string(blank)
	var lines []text.Span
	for start := 0; lines == nil || lines[len(lines)-1].End < len(source); start = text.NextLine(source, start) {
		lines = append(lines, text.Span{Start: start, End: text.LineEnd(source, start)})
	}
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	own := slices.IndexFunc(lines, func(line text.Span) bool { return line.Touches(offset) })
	if own < 0 {
		return
	}
	// After a dash, the keys of the same item are further in than the line is.
	before := source[lines[own].Start:offset]
	start := len(before) - len(strings.TrimLeft(before, " -"))
	above := slices.Clone(lines[:own])
	slices.Reverse(above)
	for i, side := range [][]text.Span{above, lines[own+1:]} {
		deepest := []int{indentOf(before), start}[i]
		for _, line := range side {
			content := line.In(source)
			if trimmed := strings.TrimSpace(content); trimmed == "" || trimmed[0] == '#' || indentOf(content) > deepest {
				blankOut(blank, line)
			} else {
				deepest = indentOf(content)
			}
		}
	}
}

var leadingKey = regexp.MustCompile(`(?m)^ *(?:- +)*([A-Za-z_][\w./-]*):`)

// retype makes a site one in the object that a chart prints it in, if its own text does not say what kind that is.
func (v *chartView) retype(s *site, file *workspace.File, rendered func() *build.Units) *site {
	if s == nil || s.object.APIVersion != "" && s.object.Kind != "" {
		return s
	}
	for _, match := range leadingKey.FindAllStringSubmatchIndex(v.source, -1) {
		own := v.pathAt(match[2])
		object, path := rendered().FieldWrittenAt(file, match[2])
		if object == nil || len(path) < len(own) || own == nil {
			continue
		}
		prefix, written := path[:len(path)-len(own)], *s.object.Object
		written.APIVersion, written.Kind, written.Value = object.APIVersion, object.Kind, nested(prefix, s.object.Value)
		s.object, s.built = &build.Object{Object: &written, Unit: object.Unit, File: file}, object
		s.target, s.valueAt, s.path = prefix, manifest.Path{}, prefix.Child(s.path...)
		if class := s.classObject(); class != nil {
			s.class = model.ReadClass(class.Object)
		}
		return s
	}
	return nil
}

// pathAt returns the path, in the view, of the key at an offset.
func (v *chartView) pathAt(offset int) (found manifest.Path) {
	parsed := manifest.ParseToLocate(v.source[:text.LineEnd(v.source, offset)], placeholder.Values{Verbatim: true})
	if document := parsed.DocumentAt(offset); document != nil && document.Root() != nil {
		document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
			if isKey && node.Span.Touches(offset) {
				found = slices.Clone(path)
			}
		})
	}
	return found
}

// nested returns an object that has a value at a path.
func nested(path manifest.Path, value map[string]any) map[string]any {
	var inner any = value
	for _, segment := range slices.Backward(path) {
		if index, err := strconv.Atoi(segment); err == nil {
			inner = append(make([]any, index), inner)
		} else {
			inner = map[string]any{segment: inner}
		}
	}
	return manifest.Map(inner, nil)
}

// siteInTemplate is siteAt for a Helm template.
func siteInTemplate(units *build.Units, file *workspace.File, offset int) *site {
	view := viewOfTemplate(file.Text, offset)
	if view == nil {
		return nil
	}
	document := manifest.ParseToLocate(view.source, placeholder.Values{Verbatim: true}).DocumentAt(offset)
	if document == nil {
		return nil
	}
	isAtCursor := func(node *manifest.Node) bool { return node.Span.Touches(offset) && !node.IsEmpty() }
	return view.retype(findSite(units, file, patchPlace{}, document, isAtCursor), file, func() *build.Units { return units })
}

// withoutLineAt returns the workspace without the line that is being typed, which would keep its template from rendering.
func withoutLineAt(units *build.Units, file *workspace.File, offset int) *build.Units {
	line := text.Span{Start: text.LineStart(file.Text, offset), End: text.LineEnd(file.Text, offset)}
	if written := line.In(file.Text); strings.TrimSpace(written) == "" || strings.ContainsAny(written, "{}:") {
		return units
	}
	source := []byte(file.Text)
	blankOut(source, line)
	return units.With(map[string]string{file.Path: string(source)})
}

// mostReleaseLenses keeps a chart that a whole fleet installs from filling its templates with lenses.
const mostReleaseLenses = 3

// releaseLenses returns a lens at the top of a template or a values file for the releases that it has a part in.
func releaseLenses(units *build.Units, file *workspace.File) (lenses []Lens) {
	firstLine := text.Span{Start: len(file.Text) - len(strings.TrimPrefix(file.Text, text.BOM)), End: text.LineEnd(file.Text, 0)}
	for _, unit := range units.BuildsWith(file.Path) {
		if unit.IsRelease() && unit.File.Path != file.Path && unit.Objects != nil && len(lenses) < mostReleaseLenses {
			lenses = append(lenses, Lens{
				Span: firstLine, Extent: text.Span{End: len(file.Text)},
				Title: releaseTitle(unit), Object: lensName(unit), Previews: true,
			})
		}
	}
	return lenses
}

func releaseTitle(unit *build.Unit) string { return fmt.Sprintf("Preview %s %q", unit.Noun, unit.Name) }

func isInDefinition(template string, offset int) bool {
	actions := gotemplate.Actions(template)
	return slices.ContainsFunc(actions, func(a gotemplate.Action) bool {
		return a.Defines() && a.Span.End <= offset && (a.Closer == 0 || offset <= actions[a.Closer].Span.Start)
	})
}
