package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Hover describes what is at an offset, and returns its span. The description is empty if there is nothing to say.
func Hover(units *build.Units, file *workspace.File, offset int) (Markdown, text.Span) {
	if sites := valuesSitesAt(units, file, offset); sites != nil {
		return sites[0].hover(), sites[0].key
	}
	units, file = mended(units, file)
	s := siteAt(units, file, offset)
	for _, use := range file.Expansion.UsesIn(text.Span{Start: offset, End: offset + 1}) {
		if use.Name != "" {
			inClusterAPI := s != nil && s.units.Classifier().Takes(s.object.Object)
			return describePlaceholder(units, file, use, inClusterAPI), use.Source
		}
	}
	switch {
	case s == nil:
		if found := occurrenceAt(units, file, offset); found != nil { // such as the name in a patch's target
			return describeSymbol(found.symbol), found.span
		}
		return "", text.Span{}
	case s.inPointer():
		if path, span := s.pointerUpTo(offset); s.schemaAt(path) != nil {
			return describeField(path.Field(), s.schemaAt(path.Parent()), s.schemaAt(path)), span
		}
		return "", text.Span{}
	case s.inOperation:
		return describePath(&operationSchema, s.path[1:]), s.node.Span
	case s.isKey || s.node.Kind == manifest.Alias:
	case s.inTemplate():
		return s.hoverTemplate(offset)
	case s.inClass(operationPattern + ".path"):
		last := s.node.SpanOf(strings.LastIndex(s.node.Text, "/")+1, len(s.node.Text))
		if argument := s.argumentInPointer(manifest.ParsePointer(s.node.Text)); argument != nil && last.Touches(offset) {
			if description := argument.describe(); description != "" {
				return description, last
			}
		}
		return s.hoverSegment(offset, s.patchSchema(), pointerSegment, manifest.ParsePointer)
	case s.inClass(operationPattern + ".valueFrom.variable"):
		return s.hoverSegment(offset, s.dataSchema(), variableSegment, model.ParseVariablePath)
	}
	if description, span := s.hoverEmbedded(offset); description != "" {
		return description, span
	}
	if found := occurrenceAt(units, file, offset); found != nil && (!found.declares || found.role == variableSymbol) {
		return describeSymbol(found.symbol), found.span
	}
	if description, span := s.hoverArgument(offset); description != "" {
		return paragraphs(description, s.writers()), span
	}
	field := s.schemaAt(s.path)
	if field == nil {
		return "", text.Span{}
	}
	return paragraphs(describeField(s.path.Field(), s.schemaAt(s.path.Parent()), field), s.writers()), s.node.Span
}

// describePlaceholder shows a value only inside a Cluster API object, which rules out a Secret's data.
func describePlaceholder(units *build.Units, file *workspace.File, use placeholder.Use, inClusterAPI bool) Markdown {
	if use.State == placeholder.Unknown {
		return paragraphs(code(use.Name)+" has no value, so nothing that depends on it is reported.",
			"Give it one under "+code("variables")+" in "+code(config.FileName)+".")
	}
	value := code(use.Name) + " = " + code(manifest.JSON(use.Expanded.In(file.Expansion.Text)))
	if !inClusterAPI || secret.IsPlaceholder(use.Source.In(file.Text)) {
		value = code(use.Name) + " has a value, which is hidden because it may be a credential."
	}
	origin := Markdown("From the editor's settings, or the server's command line or environment.")
	if configured, ok := units.Config.Variables[use.Name]; use.State == placeholder.Defaulted {
		origin = "From the placeholder's own default."
	} else if ok && configured == units.Variables[use.Name] {
		origin = "From " + code(config.FileName) + " or one of its variable files."
	}
	return paragraphs(value, origin)
}

var (
	pointerSegment  = regexp.MustCompile(`[^/]+`)
	variableSegment = regexp.MustCompile(`[^.]+`)
)

// hoverSegment describes the field that a written path has reached at the segment under the cursor.
func (s *site) hoverSegment(offset int, root *shape.Schema, segment *regexp.Regexp,
	parse func(string) manifest.Path) (Markdown, text.Span) {
	for _, match := range segment.FindAllStringIndex(s.node.Text, -1) {
		if span := s.node.SpanOf(match[0], match[1]); span.Touches(offset) {
			return describePath(root, parse(s.node.Text[:match[1]])), span
		}
	}
	return "", text.Span{}
}

func describePath(root *shape.Schema, path manifest.Path) Markdown {
	field := shape.At(root, path)
	if field == nil {
		return ""
	}
	return describeField(path.Last(), shape.At(root, path.Parent()), field)
}

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	templateToken  = regexp.MustCompile(`"[^"]*"|[.$]?\w+`)
)

func (s *site) hoverTemplate(offset int) (Markdown, text.Span) {
	for _, read := range readsOf(s.node) {
		for depth := range read.Path {
			if name, written := read.NameSpan(depth); written && s.node.SpanOf(name.Start, name.End).Touches(offset) {
				return describePath(s.dataSchema(), read.Path[:depth+1]), s.node.SpanOf(name.Start, name.End)
			}
		}
	}
	for _, action := range templateAction.FindAllStringIndex(s.node.Text, -1) {
		for _, token := range templateToken.FindAllStringIndex(s.node.Text[action[0]:action[1]], -1) {
			start, end := action[0]+token[0], action[0]+token[1]
			if signature := gotemplate.Signature(s.node.Text[start:end]); signature != "" && s.node.SpanOf(start, end).Touches(offset) {
				return code(s.node.Text[start:end] + strings.TrimPrefix(signature, "func")), s.node.SpanOf(start, end)
			}
		}
	}
	return "", text.Span{}
}

func describeSymbol(s symbol) Markdown {
	where := prose(s.owner.Kind) + " " + code(s.owner.Name) + " in " + position(s.owner, s.declaration())
	switch s.role {
	case variableSymbol:
		return paragraphs(describePath(model.ReadClass(s.owner.Object).DataSchema(), manifest.Path{s.name}), "A variable of "+where+".")
	case workerSymbol:
		var templates []Markdown
		for _, slot := range model.ReadClass(s.owner.Object).Slots {
			if slot.TopologyPart == s.part && slot.Worker == s.name {
				templates = append(templates, "- "+prose(slot.Kind)+" "+code(slot.Name))
			}
		}
		return paragraphs(prose(s.part.Kind())+" class "+code(s.name)+" of "+where+".", join("\n", templates...))
	}
	return paragraphs(where+".", code(s.owner.APIVersion))
}

func position(object *build.Object, path manifest.Path) Markdown {
	at := object.KeyOrigin(path)
	return code(lineOf(at.File, at.KeySpan()))
}

// writers lists the patches that write the template field at the site, or something in it.
func (s *site) writers() Markdown {
	if len(s.path) <= len(contract.TemplateSpec) {
		return ""
	}
	var lines []Markdown
	for _, class := range s.units.OfKind(workspace.CoreGroup, "ClusterClass") {
		isThisTemplate := func(slot *model.Slot) bool {
			target := s.units.Resolve(class.Unit, slot.Referent).Object
			return target != nil && target.Source() == s.object.Object
		}
		for _, operation := range model.ReadClass(class.Object).Operations() {
			if len(operation.Target) > 0 && operation.Target.Overlaps(s.path) &&
				slices.ContainsFunc(operation.Definition.Slots, isThisTemplate) {
				lines = append(lines, "- "+code(operation.Patch.Name)+" of ClusterClass "+code(class.Name)+
					": "+code(operation.Op+" "+operation.Pointer)+" at "+position(class, operation.Path))
			}
		}
	}
	if lines == nil {
		return ""
	}
	var distinct []Markdown // each overlay of a class gives the same lines
	for _, line := range lines {
		if !slices.Contains(distinct, line) {
			distinct = append(distinct, line)
		}
	}
	return paragraphs("Patched by:", join("\n", distinct...))
}
