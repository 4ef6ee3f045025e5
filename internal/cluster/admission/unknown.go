package admission

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// StandIn is an unknown placeholder that was replaced by a value of the type that its field needs.
type StandIn struct {
	Path manifest.Path
	Hub  model.HubPath
	Text string // what was there
	// Section marks one that stands for a whole mapping or list.
	Section bool
}

type standInValues struct {
	number  int64
	boolean bool
}

var (
	likelyValues = standInValues{3, true} // three suits replicas, which must be odd and may need a quorum
	otherValues  = standInValues{1001, false}
)

func (r *run) isUntyped(path manifest.Path) bool {
	return r.Untyped != nil && placeholder.IsWhollyUnknown(manifest.String(r.Object, path)) && r.Untyped(path)
}

// fitStandIns gives each unknown placeholder a value that lets the rest of the object be decoded and checked.
func (r *run) fitStandIns(values standInValues) {
	manifest.WalkUnknown(r.Object, make(manifest.Path, 0, 16), func(path manifest.Path, written string) {
		if r.kind != nil && !model.IsVariableValue(path) && (path.Last() == "version" || path.Field() == "kubernetesVersions") {
			manifest.Set(r.Value, path, placeholder.VersionStandIn(written))
		} else if fitted := r.fit(path, written, values); fitted != nil {
			manifest.Set(r.Value, path, fitted)
			kind := manifest.TypeName(fitted)
			r.StandIns = append(r.StandIns, StandIn{
				Path: slices.Clone(path), Hub: slices.Clone(r.hubPath(path)), Text: written, Section: kind == "object" || kind == "array",
			})
		}
	})
}

func (r *run) fit(path manifest.Path, written string, values standInValues) any {
	s := shape.At(r.Version.Schema(), path)
	if r.Class != nil && model.IsVariableValue(path) {
		s = r.Class.Model.ValueSchema(r.Object, path)
	}
	_, move := model.ToV1Beta2(r.Version.Kind.Name, path)
	switch {
	case s != nil && (s.XIntOrString || s.Type != "" && s.Type != "string" && r.isUntyped(path)):
		return shape.Sampler{Text: written, Number: values.number, Bool: values.boolean}.Sample(s)
	case r.kind == nil:
		return nil
	case path.Last() == "apiVersion" && s != nil && !strings.Contains(written, "/"):
		return written + "/v1"
	case shape.Constraints(s).Format == "date-time":
		return "2030-01-01T00:00:00Z"
	case r.Version.Name == v1beta1 && move != nil && move.Change == model.ToSeconds:
		return "10m"
	case path.Last() == clusterv1.AutoscalerMinSizeAnnotation || path.Last() == clusterv1.AutoscalerMaxSizeAnnotation:
		return "3"
	}
	return nil
}

// certain drops the faults that some value of an unknown would clear.
func (r *run) certain(validated map[string]any, faults []Fault) []Fault {
	return slices.DeleteFunc(faults, func(f Fault) bool {
		if r.Partial && (f.IsMissing() || f.IsEmpty() || f.Stage == UnknownField && strings.HasPrefix(f.Path.Last(), "$")) {
			return true
		}
		if slices.ContainsFunc(r.Unknown, func(unknown manifest.Path) bool { return r.reads(f, unknown) || f.mayBeSupplied(unknown) }) {
			return true
		}
		return r.Class != nil && r.Class.hides(r.Object, f) || r.hasUnknown && r.dependsOnPlaceholder(validated, f)
	})
}

func (f Fault) mayBeSupplied(unknown manifest.Path) bool {
	if f.Stage == Webhook { // its rules mostly compare siblings
		isSibling := unknown.Under(f.Path.Parent()) && len(f.Path) > 2
		decidesQuorum := f.Path.Last() == "replicas" && unknown.Under(manifest.P("spec.kubeadmConfigSpec.clusterConfiguration.etcd"))
		return isSibling || decidesQuorum || f.readsOtherFields()
	}
	return (f.IsMissing() || f.IsEmpty() || f.Type == field.ErrorTypeDuplicate) && unknown.Under(f.Path)
}

// reads reports whether the check behind a fault looks at the value at path.
func (r *run) reads(f Fault, path manifest.Path) bool {
	if f.Path.Under(path) {
		return true
	}
	if f.Stage != Rule || !path.Under(f.Path.Parent()) {
		return false
	}
	// A rule's fieldPath may put its fault below the rule, so the rules above count too.
	for at := f.Path; ; at = at.Parent() {
		if s := shape.At(r.Version.Schema(), at); s != nil && len(s.XValidations) > 0 {
			for _, rule := range s.XValidations {
				if path.Under(at) &&
					(strings.Contains(rule.Rule, "."+path.Field()) || path.Field() == at.Field() || s.AdditionalProperties != nil) {
					return true
				}
			}
			return false
		}
		if len(at) == 0 {
			return true
		}
	}
}

func (r *run) dependsOnPlaceholder(validated map[string]any, f Fault) bool {
	for depth := range f.Path {
		if placeholder.IsUnknown(f.Path[depth]) || r.isUntyped(f.Path[:depth+1]) && f.Stage != UnknownField {
			return true
		}
	}
	if slices.ContainsFunc(r.StandIns, func(s StandIn) bool { return f.Stage != UnknownField && r.reads(f, s.Path) || f.mayLookInto(s) }) {
		return true
	}
	value, _ := manifest.Get(validated, f.Path)
	switch {
	case f.IsMissing():
		return slices.ContainsFunc(manifest.Keys(manifest.Map(r.Object, f.Path.Parent())), placeholder.IsUnknown)
	case f.IsEmpty():
		return slices.ContainsFunc(manifest.Keys(manifest.Map(r.Object, f.Path)), placeholder.IsUnknown)
	case f.IsStructural() || f.OnKey || f.Type == field.ErrorTypeDuplicate:
		return false
	case f.Stage == Rule:
		return r.ruleReadsPlaceholder(validated, f)
	case f.Code == TimeoutsDiffer:
		return slices.ContainsFunc(r.StandIns, func(s StandIn) bool { return s.Hub.Last() == f.Hub.Last() })
	case r.labelsMayMatch(f):
		return true
	case manifest.TypeName(value) == "string":
		return manifest.HoldsUnknown(value) && f.Code != NotUnique && f.Code != ClusterNamesDiffer
	}
	readsWhole := model.IsVariableValue(f.Path) || f.Stage == Schema && f.Type == field.ErrorTypeNotSupported || f.Stage == Conversion ||
		slices.ContainsFunc(f.Path, func(segment string) bool {
			return segment == "openAPIV3Schema" ||
				strings.HasSuffix(strings.ToLower(segment), "selector") && !f.Path.Under(manifest.P("spec.patches"))
		})
	return readsWhole && manifest.HoldsUnknown(value)
}

// mayLookInto reports whether a webhook may have found a mapping empty, because the mapping is a stand-in.
func (f Fault) mayLookInto(s StandIn) bool {
	related := f.readsOtherFields() || f.Code == EmptySection || f.Code == ZeroValue || f.Type == field.ErrorTypeRequired
	isNear := f.Path.Common(s.Path) >= min(len(s.Path), len(f.Path))-1
	return f.Stage == Webhook && s.Section && related && isNear && !model.IsVariableValue(s.Path)
}

func (r *run) ruleReadsPlaceholder(validated map[string]any, f Fault) (found bool) {
	parent, _ := manifest.Get(validated, f.Path.Parent())
	manifest.WalkUnknown(parent, slices.Clone(f.Path.Parent()), func(path manifest.Path, _ string) { found = found || r.reads(f, path) })
	return found
}

// labelsMayMatch reports whether the fault is a mismatch between two names or labels that placeholders may make equal.
func (r *run) labelsMayMatch(f Fault) bool {
	at := func(path manifest.Path) string { return manifest.String(r.Value, path) }
	selector, clusterName := manifest.P("spec.selector.matchLabels"), at(manifest.P("spec.clusterName"))
	switch f.Code {
	case ClusterNamesDiffer:
		return placeholder.MayEqual(clusterName, at(manifest.P("spec.template.spec.clusterName")))
	case SelectsOtherCluster:
		return placeholder.MayEqual(clusterName, at(selector.Child(clusterv1.ClusterNameLabel)))
	case LabelsMissSelector:
		if slices.ContainsFunc(manifest.Keys(manifest.Map(r.Value, manifest.P("spec.template.metadata.labels"))), placeholder.IsUnknown) {
			return true
		}
		for key := range manifest.Map(r.Value, selector) {
			label := at(manifest.P("spec.template.metadata.labels").Child(key))
			if key != clusterv1.ClusterNameLabel && !placeholder.IsUnknown(key) &&
				(label == "" || !placeholder.MayEqual(at(selector.Child(key)), label)) {
				return false
			}
		}
		return true
	}
	return false
}
