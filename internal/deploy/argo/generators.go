package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const (
	// maxElements bounds all that the generators of one set make. Each matrix multiplies them.
	maxElements = 20_000
	// maxNesting is Argo CD's own: a matrix or a merge may lie in another, and no deeper.
	maxNesting = 2
)

// liveGenerators says what each of the other generators asks.
var liveGenerators = map[string]string{
	"clusters": "Argo CD for its clusters", "clusterDecisionResource": "the cluster", "scmProvider": "a git host",
	"pullRequest": "a git host", "plugin": "a service",
}

func failure(at origin.Origin, format string, args ...any) *origin.Problem {
	return new(origin.Failure(at, format, args...))
}

// generate returns a generator's elements, or why Argo CD stops the whole set.
func (s *set) generate(generator traced, depth int) (all []element, problem *origin.Problem) {
	kinds := slices.DeleteFunc(manifest.Keys(generator.value), func(key string) bool { return key == "selector" })
	for _, kind := range kinds {
		var elements []element
		switch options := generator.under(kind); {
		case kind == "list":
			elements, problem = s.list(options)
		case kind == "git":
			elements, problem = s.git(options)
		case (kind == "matrix" || kind == "merge") && depth >= maxNesting:
			problem = failure(options.at(nil), "Argo CD takes a %s inside another generator only one level deep", kind)
		case kind == "matrix":
			elements, problem = s.matrix(options, depth)
		case kind == "merge":
			elements, problem = s.merge(options, depth)
		default:
			asked := cmp.Or(liveGenerators[kind], "something else")
			elements, problem = s.unseen(options, fmt.Sprintf("the %s generator asks %s", kind, asked))
		}
		if s.elements += len(elements); s.elements > maxElements {
			problem = tooMany(generator)
		}
		if problem != nil {
			return nil, problem
		}
		all = append(all, elements...)
	}
	return selected(all, generator), nil
}

func tooMany(generator traced) *origin.Problem {
	detail := fmt.Sprintf("its generators make more than the limit of %d elements", maxElements)
	return new(origin.Omission(generator.at(nil), ledger.NotBuilt, detail, "split it"))
}

// unseen returns the one element that stands for all those of a generator that cannot be run.
func (s *set) unseen(options traced, why string) ([]element, *origin.Problem) {
	e := unknownElement()
	gap := origin.Omission(options.at(nil), ledger.NotBuilt, why+", so its Applications are not known",
		"save what `argocd appset generate -o yaml` prints, and check that")
	gap.OnKey = true
	e.problems = []origin.Problem{gap}
	return s.withValues([]element{e}, options)
}

// selected applies a generator's selector, which sees the parameters as labels.
func selected(elements []element, generator traced) []element {
	var written *metav1.LabelSelector
	gitops.Decode(generator.value, manifest.P("selector"), &written)
	if written == nil {
		return elements
	}
	isMet := func(set labels.Set, r metav1.LabelSelectorRequirement) bool {
		isIn := set.Has(r.Key) && slices.Contains(r.Values, set[r.Key])
		return map[metav1.LabelSelectorOperator]bool{
			metav1.LabelSelectorOpIn: isIn, metav1.LabelSelectorOpNotIn: !isIn,
			metav1.LabelSelectorOpExists: set.Has(r.Key), metav1.LabelSelectorOpDoesNotExist: !set.Has(r.Key),
		}[r.Operator]
	}
	// Kubernetes' own selector would refuse values such as paths, which Argo CD allows.
	for key, value := range written.MatchLabels {
		written.MatchExpressions = append(written.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	return slices.DeleteFunc(elements, func(e element) bool {
		flat, _ := flattened(e.params)
		set := labels.Set{}
		for key, value := range flat {
			set[key] = fmt.Sprint(value)
		}
		return slices.ContainsFunc(written.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
			return !isMet(set, r) && (!e.isOpen || set.Has(r.Key) && !placeholder.IsUnknown(set[r.Key]))
		})
	})
}

func (s *set) list(options traced) (elements []element, problem *origin.Problem) {
	for _, at := range manifest.Expand(options.value, manifest.P("elements.*")) {
		written := options.under(at...)
		if key := firstNonString(written.value); key != nil && !s.isGo {
			return nil, failure(written.at(key), "without goTemplate, Argo CD wants a string for %s; quote it", key)
		}
		elements = append(elements, s.elementOf(written))
	}
	source, at := options.text("elementsYaml"), options.at.Under("elementsYaml")
	if placeholder.IsWhollyUnknown(gitops.Unknown(strings.TrimSpace(source))) {
		open, problem := s.unseen(options, "elementsYaml is not known")
		return append(elements, open...), problem
	}
	value, err := manifest.ToValue(source)
	if err != nil || value != nil && manifest.List(value, nil) == nil {
		return nil, failure(at(nil), "elementsYaml must be a YAML list of mappings")
	}
	inside := at.Embedded(0)
	for i, item := range manifest.List(value, nil) {
		elements = append(elements, s.elementOf(traced{manifest.Map(item, nil), inside.Under(strconv.Itoa(i))}))
	}
	return elements, nil
}

// firstNonString returns a key of an element that the older syntax refuses. Only `values` may be a mapping.
func firstNonString(fields map[string]any) manifest.Path {
	for _, key := range manifest.Keys(fields) {
		paths := []manifest.Path{{key}}
		if key == "values" && manifest.Map(fields[key], nil) != nil {
			paths = manifest.Expand(fields, manifest.P("values.*"))
		}
		for _, path := range paths {
			if value, _ := manifest.Get(fields, path); manifest.TypeName(value) != "string" {
				return path
			}
		}
	}
	return nil
}

// withValues adds a generator's own values to its elements, each rendered with the element's parameters.
func (s *set) withValues(elements []element, options traced) ([]element, *origin.Problem) {
	if options.value["values"] == nil {
		return elements, nil
	}
	for i, e := range elements {
		values, problem := s.renderAll(traced{map[string]any{"values": options.value["values"]}, options.at}, e)
		if problem != nil {
			return nil, problem
		}
		elements[i] = s.elementOf(values).over(e)
		elements[i].at = e.at
	}
	return elements, nil
}

func (s *set) matrix(options traced, depth int) (elements []element, problem *origin.Problem) {
	if count := len(manifest.List(options.value, manifest.P("generators"))); count != 2 {
		return nil, failure(options.at.At("generators"), "a matrix takes exactly two generators, and this has %d", count)
	}
	firsts, problem := s.generate(options.under("generators", "0"), depth+1)
	for _, first := range firsts {
		second, problem := s.interpolated(options.under("generators", "1"), first)
		var seconds []element
		if problem == nil {
			seconds, problem = s.generate(second, depth+1)
		}
		if problem != nil {
			return nil, problem
		}
		for _, second := range seconds {
			for _, key := range manifest.Keys(second.params) {
				if own, has := first.params[key]; has && !s.isGo && own != second.params[key] {
					return nil, failure(second.blamed(options.at(nil)), "both generators of the matrix give %s, with different values", key)
				}
			}
			elements = append(elements, first.over(second))
		}
	}
	return elements, problem
}

// interpolated renders the second generator of a matrix with an element of the first. Its values may wait for its own parameters.
func (s *set) interpolated(generator traced, first element) (traced, *origin.Problem) {
	isOwnValue := func(path manifest.Path) bool {
		return len(path) >= 3 && path[len(path)-2] == "values" && !manifest.IsIndex(path[len(path)-3])
	}
	return s.renderSome(generator, first, isOwnValue)
}

func (s *set) merge(options traced, depth int) (elements []element, problem *origin.Problem) {
	var keys []string
	gitops.Decode(options.value, manifest.P("mergeKeys"), &keys)
	generators := manifest.Expand(options.value, manifest.P("generators.*"))
	if len(generators) < 2 || len(keys) == 0 {
		return nil, failure(options.at(nil), "a merge takes mergeKeys, and two generators or more")
	}
	keyOf := func(e element) string {
		values := make([]any, len(keys))
		for i, key := range keys {
			values[i] = e.params[key]
		}
		return manifest.JSON(values)
	}
	for n, at := range generators {
		some, problem := s.generate(options.under(at...), depth+1)
		if problem != nil {
			return nil, problem
		}
		byKey, open := map[string]element{}, []element{}
		for _, e := range some {
			if _, isTaken := byKey[keyOf(e)]; e.isOpen {
				open = append(open, e)
			} else if byKey[keyOf(e)] = e; isTaken {
				return nil, failure(e.blamed(options.at.At("mergeKeys")), "two elements have the same %s, which the merge refuses",
					strings.Join(keys, " and "))
			}
		}
		if n == 0 {
			elements = some
			continue
		}
		elements = mergedInto(elements, some, open, func(e element) (element, bool) {
			other, has := byKey[keyOf(e)]
			return other, has
		})
	}
	return elements, nil
}

// mergedInto lays the elements of a later generator over the first one's. What a live system gives may go with any of the others.
func mergedInto(base, later, open []element, partner func(element) (element, bool)) (elements []element) {
	for _, e := range base {
		other, has := partner(e)
		switch {
		case e.isOpen:
			elements = append(elements, e)
			for _, other := range later[:min(len(later), max(maxElements-len(elements), 0))] {
				elements = append(elements, other.over(e))
			}
		case has:
			elements = append(elements, other.over(e))
		case len(open) > 0:
			elements = append(elements, e.over(open[0]))
		default:
			elements = append(elements, e)
		}
	}
	return elements
}
