package providers

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// mostOtherEnds bounds the related places of one finding.
const mostOtherEnds = 2

// checkWants reports what the packs' needs find, on the text that the author should change.
func checkWants(p *rule.Pass) {
	type finding struct {
		at      provider.Node
		pointer string
		message string
	}
	said := map[finding]bool{}
	for _, want := range subject.NeedsOf(p).Wants {
		v := want.At.Node.(*subject.Vertex)
		key := finding{v, want.At.Path.Pointer(), want.Message}
		if said[key] {
			continue
		}
		said[key] = true
		i := reportAt(p, v, want.At.Path, want.Inside, want.Message)
		relateOtherEnds(i, want)
		switch {
		case want.Fix == nil:
		case v.Written != nil:
			subject.OfferPackFix(i, v.Written, want.Fix)
		case v.Generated.Slot != nil && i.At.Object == v.Trial.Class.Templates[v.Generated.Slot]:
			path := v.Generated.BeforePatches(v.Generated.ToTemplate(want.Fix.Path))
			subject.OfferPackFix(i, i.At.Object, &provider.Fix{Path: path, Value: want.Fix.Value})
		}
	}
}

// reportAt reports on the text that wrote a field of a vertex.
func reportAt(p *rule.Pass, v *subject.Vertex, path manifest.Path, inside *text.Span, message string) *rule.Issue {
	at := placeOf(v, path, inside)
	i := p.Report(at, "%s", message)
	i.Code, i.IsAbsence = message, !manifest.Has(v.Value(), path)
	if v.Trial != nil {
		v.Trial.Complete(i, len(v.Trial.Events)+slices.Index(v.Trial.Objects, v.Generated), false)
		if write := writerOf(v.Generated, path); write != nil && at.Object == v.Trial.Cluster {
			i.Relate(v.Trial.InClass(write.Operation.ValuePath()), "the patch that writes it")
		}
	}
	return i
}

// writerOf returns the patch that wrote a field of a generated object, or nil.
func writerOf(object *topology.Object, path manifest.Path) *topology.Write {
	if object.Slot == nil {
		return nil
	}
	return object.Writer(object.ToTemplate(path))
}

func placeOf(v *subject.Vertex, path manifest.Path, inside *text.Span) rule.Place {
	value, _ := manifest.Get(v.Value(), path)
	onKey := !rule.IsScalar(value)
	if v.Written != nil && len(manifest.Present(v.Written.Value, path)) == 0 {
		return rule.NameOf(v.Written)
	} else if v.Written != nil {
		return rule.Place{Object: v.Written, Path: path, OnKey: onKey, Inside: inside}
	}
	object := v.Generated
	if write := writerOf(object, path); write != nil || object.Slot != nil && inside != nil {
		if _, isString := value.(string); !isString && write != nil && write.Operation.Variable != "" {
			input := v.Trial.InputsAt(write.Operation.ValuePath())[0].Child(object.ToTemplate(path)[len(write.Path):]...)
			if set := v.Trial.InCluster(object.SourceOf(input)); len(set.Path) > 0 && manifest.Has(set.Object.Value, set.Path) {
				return set
			}
		}
		at, _ := node.AsGenerated(v.Trial, object).Place(node.Spot{Path: path, Inside: inside})
		return at
	}
	fault := admission.Fault{Stage: admission.Webhook, Path: path, OnKey: onKey}
	at, _ := v.Trial.PlaceOfSetting(subject.GeneratedFault{Fault: fault, Object: object})
	return at
}

// relateOtherEnds points at the field that was read last in each other object. One that is written says more than one that is absent.
func relateOtherEnds(i *rule.Issue, want provider.Want) {
	var ends []provider.Read
	for _, read := range slices.Backward(want.Reads) {
		known := slices.IndexFunc(ends, func(end provider.Read) bool { return end.Node == read.Node })
		switch {
		case read.Node == want.At.Node:
		case known < 0:
			ends = append(ends, read)
		case !isTelling(ends[known]) && isTelling(read):
			ends[known] = read
		}
	}
	for _, end := range ends[:min(len(ends), mostOtherEnds)] {
		v := end.Node.(*subject.Vertex)
		_, kind := v.Type()
		switch at := placeOf(v, end.Path, nil); {
		case at.Object == nil:
		case len(end.Path) > 2 && manifest.Has(v.Value(), end.Path), isTelling(end):
			i.Relate(at, "%s of the %s", rule.Label(end.Path), kind)
		case len(end.Path) > 1 && !manifest.Has(v.Value(), end.Path):
			i.Relate(at, "the %s sets no %s", kind, rule.Label(end.Path))
		default:
			i.Relate(rule.NameOf(at.Object), "the %s", kind)
		}
	}
}

func isTelling(read provider.Read) bool {
	value, _ := manifest.Get(read.Node.(*subject.Vertex).Value(), read.Path)
	return len(read.Path) > 1 && read.Path[0] == "spec" && value != nil && rule.IsScalar(value)
}
