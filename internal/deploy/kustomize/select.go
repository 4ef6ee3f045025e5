package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The library decides what each step changes. The functions here only ask, afterwards, which objects a step was for.

func effectiveNamespace(namespace string) string { return cmp.Or(namespace, resid.DefaultNamespace) }

func (r *Resource) gvk() resid.Gvk {
	group, version := manifest.SplitAPIVersion(r.APIVersion)
	return resid.Gvk{Group: group, Version: version, Kind: r.Kind}
}

// matches reports whether a target selects an object, by its present name or its first.
func matches(target *types.Selector, r *Resource) bool {
	if target == nil {
		return false
	}
	pattern, err := types.NewSelectorRegex(target)
	return err == nil && pattern.MatchGvk(r.gvk()) && (pattern.MatchName(r.Name) || pattern.MatchName(r.Source.Name)) &&
		(pattern.MatchNamespace(effectiveNamespace(r.Namespace)) || pattern.MatchNamespace(effectiveNamespace(r.Source.Namespace))) &&
		hasLabels(r, "labels", target.LabelSelector) && hasLabels(r, "annotations", target.AnnotationSelector)
}

func hasLabels(r *Resource, key, selector string) bool {
	if selector == "" {
		return true
	}
	set := labels.Set{}
	for name, value := range manifest.Map(r.Value(), manifest.Path{"metadata", key}) {
		set[name] = fmt.Sprint(value)
	}
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(set)
}

// mayMatch reports whether a target may have selected an object at some time in its build. It needs no state, so it is cheap.
func mayMatch(target *types.Selector, r *Resource) bool {
	return target != nil && (matchesPattern(target.Kind, r.Kind) || matchesPattern(target.Kind, r.Source.Kind)) &&
		(r.Name != r.Source.Name || matchesPattern(target.Name, r.Name))
}

func matchesPattern(pattern, value string) bool {
	if pattern == "" || pattern == value || !strings.ContainsAny(pattern, `\.+*?()|[]{}^$`) {
		return pattern == "" || pattern == value
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", value)
	return matched
}

// selects reports whether a patch applies to an object, as that is just before it.
func (p *patch) selects(r *Resource) bool {
	if p.Target != nil {
		return matches(p.Target, r)
	}
	wanted := p.identity()
	isNamed := func(name, namespace string) bool {
		return name == wanted.name && effectiveNamespace(namespace) == effectiveNamespace(wanted.namespace)
	}
	return r.Kind == wanted.kind && r.APIVersion == p.field("apiVersion") &&
		(isNamed(r.Name, r.Namespace) || isNamed(r.Source.Name, r.Source.Namespace) || isNamed(r.Source.Name, r.Namespace))
}

// maySelect is to selects as mayMatch is to matches.
func (p *patch) maySelect(r *Resource) bool {
	if p.Target != nil {
		return mayMatch(p.Target, r)
	}
	return p.field("kind") == r.Source.Kind && (r.Name != r.Source.Name || p.field("metadata.name") == r.Name)
}

// mayBeFor reports whether a patch that could not be applied may be meant for an object. Its name may be the very mistake.
func (p *patch) mayBeFor(r *Resource) bool {
	if p.Target != nil {
		return mayMatch(p.Target, r)
	}
	return p.field("kind") == r.Kind || p.field("kind") == ""
}

// mayNameByPlaceholder reports whether a patch would name an object if placeholders were substituted before the build.
func (p *patch) mayNameByPlaceholder(r *Resource) bool {
	unknown := func(s string) string { return placeholder.Expand(s, placeholder.Values{DistrustDefaults: true}).Text }
	name, namespace := p.field("metadata.name"), p.field("metadata.namespace")
	return p.field("kind") == r.Kind && p.field("apiVersion") == r.APIVersion && strings.Contains(name+namespace+r.Name+r.Namespace, "${") &&
		placeholder.MayEqual(unknown(name), unknown(r.Name)) && (namespace == "") == (r.Namespace == "")
}

func sourceIn(objects state, source *types.SourceSelector) *Resource {
	for _, r := range objects {
		for _, id := range []resid.ResId{
			{Gvk: r.gvk(), Name: r.Name, Namespace: r.Namespace}, {Gvk: r.gvk(), Name: r.Source.Name, Namespace: r.Source.Namespace},
			{Gvk: r.gvk(), Name: r.Source.Name, Namespace: r.Namespace},
		} {
			if id.IsSelectedBy(source.ResId) {
				return r
			}
		}
	}
	return nil
}

// selection is what a patch or a replacement says about the object that it wants. An empty field matches any.
type selection struct {
	group, version, kind, name, namespace string
	// isExact marks a merge patch's own apiVersion, kind and name, for which no namespace means the default one.
	isExact bool
}

func (p *patch) identity() selection {
	if t := p.Target; t != nil {
		return selection{group: t.Group, version: t.Version, kind: t.Kind, name: t.Name, namespace: t.Namespace}
	}
	group, version := manifest.SplitAPIVersion(p.field("apiVersion"))
	return selection{group, version, p.field("kind"), p.field("metadata.name"), p.field("metadata.namespace"), true}
}

// identityOrigin returns where a merge patch writes one of a selection's fields.
func (p *patch) identityOrigin(key string) origin.Origin {
	switch key {
	case "group", "version":
		return p.body.At("apiVersion")
	case "kind":
		return p.body.At(key)
	}
	return p.body.At("metadata", key)
}

// explainNoMatch blames the first field of a selection that leaves no object, and suggests a value for it.
func explainNoMatch(wanted selection, at func(key string) origin.Origin, objects state) origin.Problem {
	subject := cmp.Or(wanted.kind, "object")
	if wanted.isExact {
		wanted.namespace = effectiveNamespace(wanted.namespace)
	}
	for _, field := range []struct {
		key, wanted string
		of          func(*Resource) []string
	}{
		{"kind", wanted.kind, func(r *Resource) []string { return []string{r.Kind} }},
		{"name", wanted.name, func(r *Resource) []string { return []string{r.Source.Name, r.Name} }},
		{"group", wanted.group, func(r *Resource) []string { return []string{r.gvk().Group} }},
		{"version", wanted.version, func(r *Resource) []string { return []string{r.gvk().Version} }},
		{"namespace", wanted.namespace, func(r *Resource) []string {
			return []string{effectiveNamespace(r.Namespace), effectiveNamespace(r.Source.Namespace)}
		}},
	} {
		var present []string
		var left state
		for _, r := range objects {
			present = append(present, field.of(r)[0])
			if slices.ContainsFunc(field.of(r), func(v string) bool { return v == field.wanted || matchesPattern(field.wanted, v) }) {
				left = append(left, r)
			}
		}
		if objects = left; len(left) > 0 || field.wanted == "" {
			continue
		}
		present = slices.Compact(slices.Sorted(slices.Values(present)))
		problem := origin.Problem{Kind: origin.Unmatched, At: at(field.key), Suggestion: text.Nearest(field.wanted, present)}
		if field.key == "kind" {
			problem.Message = fmt.Sprintf("the build has no %s at this point", field.wanted)
			return problem
		}
		if len(present) == 1 {
			problem.Suggestion = present[0]
		}
		problem.Message = fmt.Sprintf("no %s has the %s %q at this point of the build", subject, field.key, field.wanted)
		if wanted.isExact && (field.key == "group" || field.key == "version") {
			problem.Suggestion = ""
			problem.Message += ", only " + text.List(present, len(present))
		}
		return problem
	}
	return origin.Problem{Kind: origin.Unmatched, At: at("labelSelector"), Message: "no " + subject + " fits all of this selection"}
}
