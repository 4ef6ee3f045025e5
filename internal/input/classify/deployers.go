package classify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has the objects that decide what becomes of ours: those of Flux and Argo CD, and admission policies. When one cannot be
// read, nobody can tell whether it is about Cluster API, so it counts.

var deployerKinds = []Kind{
	{"helm.toolkit.fluxcd.io", "HelmRelease"},
	{"kustomize.toolkit.fluxcd.io", "Kustomization"},
	{"argoproj.io", "Application"},
	{"argoproj.io", "ApplicationSet"},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicy"},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding"},
}

// tellingFields has, by kind, a field of its spec that no other kind of its group has.
var tellingFields = map[string]string{
	"HelmRelease": "interval", "Kustomization": "interval", "Application": "destination", "ApplicationSet": "generators",
}

// mayHoldDeployer asks for a group or for a kind, since either may be misspelled.
func mayHoldDeployer(source string) bool {
	return slices.ContainsFunc(deployerKinds, func(kind Kind) bool {
		return strings.Contains(source, kind.Group+"/") || strings.Contains(source, "kind: "+kind.Name) && strings.Contains(source, "spec")
	})
}

var (
	topLevelHeader = regexp.MustCompile(`(?m)^\W{0,6}(?:apiVersion|kind)\W+([\w.]+)`)
	// otherTemplate is a mark of a tool that must render the text before it is YAML.
	otherTemplate = regexp.MustCompile(`\{\{|\{%|#@|<%|%\{`)
)

// hasBrokenDeployer reports whether such an object is not valid YAML.
func hasBrokenDeployer(file *manifest.File) bool {
	return slices.ContainsFunc(file.Problems, func(problem manifest.Problem) bool {
		if problem.Kind != manifest.Syntax || problem.Document == nil {
			return false
		}
		var words []string
		document := problem.Document.Span.In(file.Text)
		for _, match := range topLevelHeader.FindAllStringSubmatch(document, -1) {
			words = append(words, match[1])
		}
		isNamed := func(kind Kind) bool { return slices.Contains(words, kind.Group) && slices.Contains(words, kind.Name) }
		return slices.ContainsFunc(deployerKinds, isNamed) && !otherTemplate.MatchString(withoutStrings(document))
	})
}

// quoted matches the strings in which a template is only text, such as the values that a release hands to its chart.
var quoted = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)

// startsBlock matches a line whose value is the more indented lines below it.
var startsBlock = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*(#.*)?$`)

func withoutStrings(source string) string {
	var rest strings.Builder
	block := -1 // the indentation of the line that has started one
	for line := range strings.Lines(source) {
		indentation := len(line) - len(strings.TrimLeft(line, " \t"))
		if block >= 0 && (indentation > block || strings.TrimSpace(line) == "") {
			continue
		}
		if block = -1; startsBlock.MatchString(strings.TrimSpace(line)) {
			block = indentation
		}
		rest.WriteString(quoted.ReplaceAllString(line, ""))
	}
	return rest.String()
}

// deployerSlipOf returns the mistake, if one in its header keeps an object from being a deployer's.
func deployerSlipOf(object *manifest.Object) (Slip, bool) {
	slip := Slip{Object: object, Key: apiVersionKey(object)}
	group, _ := manifest.SplitAPIVersion(manifest.String(object.Value[slip.Key], nil))
	if slip.Key == "" || !manifest.Has(object.Value, manifest.Path{"spec"}) ||
		slip.Key == "apiVersion" && slices.Contains(deployerKinds, Kind{group, object.Kind}) {
		return slip, false
	}
	for _, meant := range deployerKinds {
		if object.Kind == meant.Name && isNear(group, meant.Group) {
			slip.Group = meant.Group
			return slip, true
		}
		if group == meant.Group && (isNear(object.Kind, meant.Name) || hasSpecOf(meant, object)) {
			slip.Key, slip.Kind = "kind", meant.Name
			return slip, true
		}
	}
	return slip, false
}

// hasSpecOf reports whether an object of a deployer's group, with no kind that we know, has the spec of one kind.
func hasSpecOf(meant Kind, object *manifest.Object) bool {
	field, isListed := tellingFields[meant.Name]
	mayBeRight := placeholder.IsUnknown(object.Kind) || slices.Contains(deployerKinds, Kind{meant.Group, object.Kind})
	return isListed && !mayBeRight && manifest.Has(object.Value, manifest.Path{"spec", field})
}
