package credential

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// OperationsReading returns the operations and conditions of a class that read a credential of a Cluster, by their path in the class.
// What they make of it, by encoding it for one, cannot be recognised by its text.
func (s *Set) OperationsReading(cluster map[string]any, class *analysis.Class) map[string]bool {
	var credentials []manifest.Path
	for _, entry := range model.VariableEntries(cluster) {
		value, _ := manifest.Get(cluster, entry.Child("value"))
		credentials = append(credentials, s.InVariable(manifest.String(cluster, entry.Child("name")), value)...)
	}
	operations := map[string]bool{}
	for _, expression := range class.Inputs().Expressions {
		reads := false
		for _, read := range expression.Reads {
			reads = reads || slices.ContainsFunc(credentials, func(credential manifest.Path) bool { return mayOverlap(read.Path, credential) })
		}
		// A placeholder may also stand in the template itself.
		if reads || s.IsIn(manifest.String(class.Object.Value, expression.Path)) {
			operations[expression.Scope.String()] = true
		}
	}
	return operations
}

// mayOverlap reports whether a read, in which "*" stands for any item, takes some or all of what lies at a path.
func mayOverlap(read, path manifest.Path) bool {
	return path.Under(read[:min(len(read), len(path))])
}

// AddGenerated adds what a class's templates make of the credentials in the set, for one Cluster.
func (s *Set) AddGenerated(cluster map[string]any, class *analysis.Class, generated *topology.Result) {
	operations := s.OperationsReading(cluster, class)
	for _, object := range generated.Objects {
		for _, write := range object.Writes {
			if operations[write.Operation.Path.String()] && write.Operation.Variable == "" {
				written, _ := manifest.Get(object.Value, object.FromTemplate(write.Path))
				s.addComputed(written, manifest.JSON(valueAt(class, write.Operation.Path)))
			}
		}
	}
	for _, event := range generated.Events {
		scope := event.Patch.Path.Child("enabledIf")
		if event.Operation != nil {
			scope = event.Operation.Path
		}
		if !operations[scope.String()] {
			continue
		}
		source, words := manifest.JSON(valueAt(class, scope)), event.Detail
		if event.Failure != nil {
			words = event.Failure.Reason
		}
		s.addComputed(event.Output, source)
		for _, quotation := range quoted.FindAllString(words, -1) {
			s.addComputed(quotation[1:len(quotation)-1], source)
		}
	}
}

func valueAt(class *analysis.Class, path manifest.Path) any {
	value, _ := manifest.Get(class.Object.Value, path)
	return value
}

// addComputed adds the parts of a template's result that are not spelled out in its source.
func (s *Set) addComputed(result any, source string) {
	manifest.Walk(result, nil, func(_ manifest.Path, leaf any) {
		if computed := scalarText(leaf); !strings.Contains(source, computed) {
			s.addText(computed)
		}
	})
}
