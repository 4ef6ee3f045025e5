package classtest

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// exercise is what one Cluster does with its class, by name.
type exercise struct {
	variables, patches map[string]bool
	isGenerated        bool
}

func exerciseOf(cluster *build.Object, simulation *analysis.Simulation) *exercise {
	e := &exercise{map[string]bool{}, map[string]bool{}, simulation.Result != nil}
	for _, entry := range model.VariableEntries(cluster.Value) {
		e.variables[manifest.String(cluster.Value, entry.Child("name"))] = true
	}
	if e.isGenerated {
		for _, object := range simulation.Objects {
			for _, write := range object.Writes {
				e.patches[write.Operation.Patch.Name] = true
			}
		}
	}
	return e
}

// Coverage is how much of a class its tests and its Clusters exercise.
type Coverage struct {
	Class *build.Object
	// Parts counts its patches, conditions and variables. Unexercised has those of them that nothing exercises.
	Parts       int
	Unexercised []finding.Related
}

// CoverageOf returns the coverage of a class by the Clusters of a workspace and by some suites.
func CoverageOf(a *analysis.Analysis, class *build.Object, suites []Suite) Coverage {
	runs := parallel.Map(a.Users(class), func(cluster *build.Object) *exercise { return exerciseOf(cluster, a.Simulate(cluster)) })
	for _, suite := range suites {
		for _, test := range suite.Tests {
			if test.run != nil && suite.Class.Digest() == class.Digest() {
				runs = append(runs, test.run)
			}
		}
	}
	c := Coverage{Class: class}
	need := func(path manifest.Path, isExercised func(*exercise) bool, format, name string) {
		if c.Parts++; !slices.ContainsFunc(runs, isExercised) {
			at := class.Origin(path)
			c.Unexercised = append(c.Unexercised, finding.Related{File: at.File, Span: at.ValueSpan(),
				Message: placeholder.Restore(fmt.Sprintf(format, name))})
		}
	}
	written := a.Written(class)
	for _, variable := range written.Variables {
		need(variable.Path.Child("name"), func(e *exercise) bool { return e.variables[variable.Name] }, "nothing sets the variable %q",
			variable.Name)
	}
	for _, patch := range written.Patches {
		if len(patch.Definitions) > 0 { // a runtime extension is not run
			need(patch.Path.Child("name"), func(e *exercise) bool { return e.patches[patch.Name] }, "nothing applies the patch %q", patch.Name)
		}
		if len(patch.Definitions) > 0 && patch.EnabledIf != "" {
			need(patch.Path.Child("enabledIf"), func(e *exercise) bool { return e.isGenerated && !e.patches[patch.Name] },
				"nothing makes the condition of the patch %q false", patch.Name)
		}
	}
	return c
}
