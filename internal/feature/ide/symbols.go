package ide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Symbol is an entry of an outline.
type Symbol struct {
	Location
	Name, Detail string
	Kind         Kind
	NameSpan     text.Span
	Children     []Symbol
}

// members are the named parts of a class and of a Cluster.
var members = []struct {
	pattern, detail string
	kind            Kind
}{
	{"spec.workers.machineDeployments.*.class", "MachineDeployment class", Field},
	{"spec.workers.machinePools.*.class", "MachinePool class", Field},
	{"spec.variables.*.name", "variable", Variable},
	{patchPattern + ".name", "patch", Function},
	{"spec.topology.workers.machineDeployments.*.name", "MachineDeployment", Field},
	{"spec.topology.workers.machinePools.*.name", "MachinePool", Field},
}

// Outline returns a file's objects, each with its workers, variables and patches.
func Outline(units *build.Units, file *workspace.File) (symbols []Symbol) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		symbols = append(symbols, symbolsOf(object, ""))
	}
	return symbols
}

// symbolsOf leaves out the members whose names do not match a query.
func symbolsOf(object *build.Object, query string) Symbol {
	symbolAt := func(whole, name manifest.Path, detail string, kind Kind) Symbol {
		label := cmp.Or(strings.TrimSpace(placeholder.Restore(manifest.String(object.Value, name))), "(unnamed)")
		span, nameSpan := object.Locate(whole).Node.Span, object.Locate(name).ValueSpan()
		if !span.Covers(nameSpan) { // the name comes through an alias
			nameSpan = span
		}
		return Symbol{Location: Location{object.File.Path, span}, Name: label, Detail: detail, Kind: kind, NameSpan: nameSpan}
	}
	top := symbolAt(nil, namePath, object.Kind, Object)
	eachMember(object, query, func(name manifest.Path, detail string, kind Kind) {
		top.Children = append(top.Children, symbolAt(name.Parent(), name, detail, kind))
	})
	slices.SortFunc(top.Children, func(a, b Symbol) int { return a.Span.Start - b.Span.Start })
	return top
}

func eachMember(object *build.Object, query string, visit func(name manifest.Path, detail string, kind Kind)) {
	for _, member := range members {
		for _, name := range manifest.Expand(object.Value, manifest.P(member.pattern)) {
			if matches(manifest.String(object.Value, name), query) {
				visit(name, member.detail, member.kind)
			}
		}
	}
}

// maxSearchResults keeps a short query in a large fleet quick. Typing more narrows it.
const maxSearchResults = 256

// Search returns the objects and their members whose names hold a query's letters in order.
func Search(units *build.Units, query string) (symbols []Symbol) {
	for _, object := range units.Objects() {
		named, hasMember := matches(object.Name, query), false
		if eachMember(object, query, func(manifest.Path, string, Kind) { hasMember = true }); !named && !hasMember {
			continue
		}
		top := symbolsOf(object, query)
		if named {
			symbols = append(symbols, top)
		}
		for _, member := range top.Children {
			member.Detail += " of " + top.Name
			symbols = append(symbols, member)
		}
		if len(symbols) >= maxSearchResults {
			break
		}
	}
	return symbols
}

func matches(name, query string) bool {
	name = strings.ToLower(placeholder.Restore(name))
	for _, letter := range strings.ToLower(query) {
		var found bool
		if _, name, found = strings.Cut(name, string(letter)); !found {
			return false
		}
	}
	return true
}
