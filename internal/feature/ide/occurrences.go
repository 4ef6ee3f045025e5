package ide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type symbolRole int

const (
	objectSymbol symbolRole = iota
	variableSymbol
	workerSymbol
)

// symbol is something that has a name: an object, or a variable or a worker class of a ClusterClass.
type symbol struct {
	owner *build.Object
	role  symbolRole
	part  model.TopologyPart
	name  string
}

// declaration returns where the owner gives the symbol its name, or nil if it does not.
func (s symbol) declaration() manifest.Path {
	if s.role == objectSymbol {
		return namePath
	}
	pattern := manifest.P("spec.variables.*.name")
	if s.role == workerSymbol {
		pattern = manifest.P("spec").Child(s.part.List()...).Child("*", "class")
	}
	for _, path := range manifest.Expand(s.owner.Value, pattern) {
		if manifest.String(s.owner.Value, path) == s.name {
			return path
		}
	}
	return nil
}

// is reports whether two symbols are declared at one place, as are the copies that overlays make of a base's.
func (s symbol) is(other symbol) bool {
	if isSecret(s.owner.Object) {
		return s.owner.Object == other.owner.Object
	}
	if s == other || s.role != other.role || s.part != other.part || !s.owner.Unit.IsBuilt() || s.owner.Source() != other.owner.Source() {
		return s == other
	}
	if s.role != objectSymbol && s.name != other.name || s.declaration() == nil || other.declaration() == nil {
		return false
	}
	a, b := writtenAt(s.owner, s.declaration()), writtenAt(other.owner, other.declaration())
	return a.node != nil && b.node != nil && a.location() == b.location()
}

// occurrence is one place where a symbol's name is written.
type occurrence struct {
	symbol
	file     *workspace.File
	node     *manifest.Node
	span     text.Span
	declares bool
	// ambiguous marks a name that may mean another symbol too.
	ambiguous bool
}

func (o occurrence) location() Location { return Location{o.file.Path, o.span} }

// occurrenceFinder collects the occurrences in one object, of the symbols that are wanted.
type occurrenceFinder struct {
	*build.Object
	wanted func(symbol) bool
	// named is the name of the one symbol that is wanted, or "".
	named string
	found []occurrence
}

// occurrencesIn returns those of one symbol, or with nil those of all.
func occurrencesIn(units *build.Units, object *build.Object, only *symbol) []occurrence {
	f := &occurrenceFinder{Object: object, wanted: func(symbol) bool { return true }}
	if only != nil {
		f.wanted, f.named = only.is, placeholder.Restore(only.name)
	}
	own := symbol{owner: object, name: object.Name}
	f.add(occurrence{symbol: own, declares: true}, namePath)
	f.inSelections(own)
	f.inLinks(units)
	for _, ref := range model.Refs(object.Object) {
		targets := units.Resolve(object.Unit, ref.Referent).Candidates
		ambiguous := isAmbiguous(targets)
		if !ambiguous {
			targets = targets[:min(len(targets), 1)]
		}
		for _, target := range targets {
			f.add(occurrence{symbol: symbol{owner: target, name: target.Name}, ambiguous: ambiguous}, ref.NamePath)
			if ref.Role == model.ClassRole {
				f.usesOfClass(target, ambiguous)
			}
		}
	}
	if object.Is("ClusterClass") {
		f.inClass(model.ReadClass(object.Object))
	}
	return f.found
}

// add records an occurrence that is the whole scalar at path.
func (f *occurrenceFinder) add(o occurrence, path manifest.Path) {
	if !f.wanted(o.symbol) {
		return
	}
	if at := writtenAt(f.Object, path); at.node != nil {
		o.file, o.node, o.span = at.file, at.node, contentSpan(at.node)
		f.found = append(f.found, o)
	}
}

// addPart records an occurrence that is a part of a scalar's text.
func (f *occurrenceFinder) addPart(s symbol, at written, part text.Span) {
	if f.wanted(s) && s.declaration() != nil {
		f.found = append(f.found, occurrence{symbol: s, file: at.file, node: at.node, span: at.node.SpanOf(part.Start, part.End)})
	}
}

// addUse records the name at path, if the class declares it.
func (f *occurrenceFinder) addUse(o occurrence, path manifest.Path) {
	if o.name = manifest.String(f.Value, path); f.wanted(o.symbol) && o.declaration() != nil {
		f.add(o, path)
	}
}

// workerUsePattern returns where a Cluster or a class names worker classes.
func workerUsePattern(object *build.Object, part model.TopologyPart) manifest.Path {
	if object.Is("Cluster") {
		return manifest.P("spec.topology").Child(part.List()...).Child("*", "class")
	}
	return manifest.P(selectorPattern).Child("matchResources", string(part)+"Class", "names", "*")
}

func (f *occurrenceFinder) usesOfClass(class *build.Object, ambiguous bool) {
	for _, entry := range model.VariableEntries(f.Value) {
		f.addUse(occurrence{symbol: symbol{owner: class, role: variableSymbol}, ambiguous: ambiguous}, entry.Child("name"))
	}
	for _, part := range model.WorkerParts {
		for _, path := range manifest.Expand(f.Value, workerUsePattern(f.Object, part)) {
			f.addUse(occurrence{symbol: symbol{owner: class, role: workerSymbol, part: part}, ambiguous: ambiguous}, path)
		}
	}
}

func (f *occurrenceFinder) inClass(class *model.Class) {
	for _, variable := range class.Variables {
		f.add(occurrence{symbol: symbol{f.Object, variableSymbol, "", variable.Name}, declares: true}, variable.Path.Child("name"))
	}
	for _, worker := range class.Workers {
		f.add(occurrence{symbol: symbol{f.Object, workerSymbol, worker.TopologyPart, worker.Name}, declares: true},
			worker.Path.Child("class"))
	}
	f.usesOfClass(f.Object, false)
	for _, operation := range class.Operations() {
		if at := writtenAt(f.Object, operation.Path.Dot("valueFrom.variable")); at.node != nil {
			name := model.ParseVariablePath(operation.Variable)[0]
			f.addPart(symbol{f.Object, variableSymbol, "", name}, written{at.file, at.node.Resolved()}, text.Span{End: len(name)})
		}
	}
	for _, template := range templatesOf(f.Object) {
		for _, read := range readsOf(template.node) {
			f.inRead(template, read)
		}
	}
}

func (f *occurrenceFinder) inRead(template written, read gotemplate.Read) {
	if name, isWritten := read.NameSpan(0); isWritten {
		f.addPart(symbol{f.Object, variableSymbol, "", read.Path[0]}, template, name)
	}
	if readsWorkerClass(read) && read.Compared != nil {
		if name, ok := read.Compared.Value.(string); ok {
			inQuotes := text.Span{Start: read.Compared.Span.Start + 1, End: read.Compared.Span.End - 1}
			f.addPart(symbol{f.Object, workerSymbol, model.TopologyPart(read.Path[1]), name}, template, inQuotes)
		}
	}
}

func readsWorkerClass(read gotemplate.Read) bool {
	return read.Path.Matches(manifest.Path{model.Builtin, "*", "class"})
}

// templatesOf returns the Go templates in a class's patches.
func templatesOf(class *build.Object) (templates []written) {
	for _, pattern := range []string{patchPattern + ".enabledIf", operationPattern + ".valueFrom.template"} {
		for _, path := range manifest.Expand(class.Value, manifest.P(pattern)) {
			if at := writtenAt(class, path); at.node != nil {
				templates = append(templates, written{at.file, at.node.Resolved()})
			}
		}
	}
	return templates
}

func readsOf(node *manifest.Node) []gotemplate.Read {
	template, err := gotemplate.Compile(node.Text)
	if err != nil {
		return nil
	}
	return template.Reads
}

// occurrencesAt returns one occurrence for each symbol that the name at an offset may mean.
func occurrencesAt(units *build.Units, file *workspace.File, offset int) (found []occurrence) {
	for _, object := range append(units.AppliedFrom(file), secretsIn(units, file)...) {
		isInFile := object.File.Path == file.Path
		if !isInFile || object.Source().Document.Span.Touches(offset) {
			found = append(found, occurrencesIn(units, object, nil)...)
		}
	}
	return slices.DeleteFunc(found, func(o occurrence) bool { return o.file.Path != file.Path || !o.span.Touches(offset) })
}

func occurrenceAt(units *build.Units, file *workspace.File, offset int) *occurrence {
	if found := occurrencesAt(units, file, offset); len(found) > 0 {
		return &found[0]
	}
	return nil
}

// occurrencesOf returns every occurrence of a symbol, in order of path and position.
func occurrencesOf(units *build.Units, wanted symbol) (found []occurrence) {
	for _, object := range units.Objects() {
		found = append(found, occurrencesIn(units, object, &wanted)...)
	}
	if isSecret(wanted.owner.Object) {
		found = append(found, occurrencesIn(units, wanted.owner, &wanted)...)
	}
	slices.SortStableFunc(found, func(a, b occurrence) int {
		return cmp.Or(strings.Compare(a.file.Path, b.file.Path), a.span.Start-b.span.Start)
	})
	return slices.CompactFunc(found, func(a, b occurrence) bool { return a.location() == b.location() })
}
