// Package classtest runs the tests of ClusterClasses: what a class must generate, or refuse, for some variables.
//
// It does no I/O, and knows nothing of output formats.
package classtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Suffix ends the name of a file of tests.
const Suffix = ".capi-test.yaml"

// FormatVersion is the version of that file's format.
const FormatVersion = 1

// IsPath reports whether a path names a file of tests.
func IsPath(path string) bool { return strings.HasSuffix(path, Suffix) }

// Schema describes a file of tests. The class may be nil. With it, the schema has its variables, kinds and workers, for completion.
func Schema(class *model.Class) *shape.Schema {
	variables := shape.MapOf("Values for the class's variables, over those of the Cluster that the test starts from.", shape.Anything(""))
	kind := shape.Scalar("string", "The kind of the generated objects.")
	worker := shape.Scalar("string", "Only the objects of the workers of this class.")
	if class != nil {
		declared, kinds, workers := shape.Properties{}, []string{"MachineDeployment", "MachinePool", "MachineHealthCheck"}, []string{}
		for _, variable := range class.Variables {
			declared[variable.Name] = *cmp.Or(variable.Schema, new(shape.Anything("")))
		}
		for _, slot := range class.Slots {
			if slot.Role == model.InfraCluster || slot.Role == model.ControlPlane || slot.TopologyPart == model.PoolPart {
				kinds = append(kinds, contract.GeneratedKind(slot.Kind))
			} else {
				kinds = append(kinds, slot.Kind)
			}
		}
		for _, each := range class.Workers {
			workers = append(workers, each.Name)
		}
		variables = shape.Object(variables.Description, declared)
		kind, worker = shape.OneOf(kind.Description, kinds...), shape.OneOf(worker.Description, workers...)
	}
	return new(shape.Object("Tests of one ClusterClass.", shape.Properties{
		"version": shape.Scalar("integer", "The version of this file's format: 1."),
		"class":   shape.Scalar("string", "The ClusterClass, as NAME or NAMESPACE/NAME."),
		"tests": shape.ListOf("The tests. Each fails if its Cluster draws an error, unless it expects one.", shape.Object("", shape.Properties{
			"name":              shape.Scalar("string", "What the test shows."),
			"cluster":           shape.Scalar("string", "A file with the Cluster to start from, in place of that of `new cluster`."),
			"kubernetesVersion": shape.Scalar("string", "The Cluster's version of Kubernetes."),
			"variables":         variables,
			"refused":           shape.Scalar("string", "The Cluster must draw an error whose message holds this."),
			"expect": shape.ListOf("What the Cluster must generate.", shape.Object("", shape.Properties{
				"kind": kind, "workerClass": worker,
				"that": shape.Scalar("string", "An expression in CEL that is true of each such object, which it reads as `object`."),
			}, "kind", "that")),
		}, "name")),
	}, "version", "class", "tests"))
}

// read returns the one document of a file, or else the mistakes in its format.
func read(file *workspace.File) (document *manifest.Document, mistakes []finding.Finding) {
	report := func(span text.Span, format string, args ...any) {
		mistakes = append(mistakes, failureAt(file, span, format, args...))
	}
	parsed := origin.Parsed(file)
	for _, problem := range parsed.Problems {
		report(problem.Span, "%s", problem.Message)
	}
	documents := slices.DeleteFunc(slices.Clone(parsed.Documents), func(d *manifest.Document) bool { return d.Value == nil })
	if mistakes == nil && (len(documents) != 1 || manifest.Map(documents[0].Value, nil) == nil) {
		report(text.Span{End: text.LineEnd(file.Text, 0)}, "a file of tests must be one YAML mapping, starting with `version: %d`",
			FormatVersion)
	}
	if mistakes != nil {
		return nil, mistakes
	}
	document = documents[0]
	settings := runtime.DeepCopyJSON(manifest.Map(document.Value, nil))
	if version, isNumber := settings["version"].(int64); isNumber && version != FormatVersion {
		report(document.Locate(manifest.P("version")).ValueSpan(), "this capi-ls reads version %d of the format, not %d", FormatVersion,
			version)
		return nil, mistakes
	}
	for _, fault := range shape.Faults(Schema(nil), settings) {
		if at := document.Locate(fault.Path); fault.OnKey {
			report(at.KeySpan(), "%s", fault.Message)
		} else {
			report(at.ValueSpan(), "%s", fault.Message)
		}
	}
	for _, path := range manifest.Expand(document.Value, manifest.P("tests.*")) {
		if manifest.Has(document.Value, path.Child("expect")) && manifest.Has(document.Value, path.Child("refused")) {
			report(document.Locate(path.Child("expect")).KeySpan(), "a Cluster that is refused generates nothing, so a test cannot have both")
		}
	}
	return document, mistakes
}

// Rule is what a failure has in the place of a rule's ID.
const Rule = "class-test"

func failureAt(file *workspace.File, span text.Span, format string, args ...any) finding.Finding {
	line := file.Text[text.LineStart(file.Text, span.Start):text.LineEnd(file.Text, span.Start)]
	return finding.Finding{
		Rule: Rule, Severity: finding.Error, File: file, Span: span, Message: placeholder.Restore(fmt.Sprintf(format, args...)),
		Sensitive: secret.Inside(line) != nil,
	}
}
