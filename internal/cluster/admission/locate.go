package admission

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func (r *run) webhookFaults(err error) []Fault {
	hub := Value(r.Hub)
	var faults []Fault
	for _, cause := range causes(err) {
		fault := Fault{Stage: Webhook, Type: field.ErrorType(cause.Type)}
		var message string
		fault.Value, message = splitMessage(fault.Type, cause.Message)
		fault.Path = r.meantPath(manifest.ParseField(hub, cause.Field), message, hub)
		fault.recognise(fault.Path, message)
		fault.findValue(hub)
		fault.Hub, fault.Path = model.HubPath(fault.Path), r.authorPath(fault.Path, hub)
		if r.Version.Name == v1beta1 {
			fault.Text = withFieldsRenamed(fault.Text, func(name string) string {
				return model.ViewOf(r.Value).Path(model.Hub(name)).String()
			})
		}
		value, _ := manifest.Get(hub, fault.Hub.InHub())
		if !manifest.Has(r.Value, fault.Path) && manifest.HoldsUnknown(value) && model.IsVariableValue(fault.Hub.InHub()) {
			continue // a default from the class, with a placeholder in it
		}
		faults = append(faults, r.asMissing(fault))
	}
	return faults
}

// asMissing turns a complaint about the zero value that Go's types gave a field into one about the field that the author left out.
func (r *run) asMissing(f Fault) Fault {
	present := manifest.Present(r.Value, f.Path)
	if len(present) == len(f.Path) || f.Code != ZeroValue {
		return f
	}
	return Fault{Stage: Schema, Type: field.ErrorTypeRequired, Path: f.Path[:len(present)+1]}
}

func causes(err error) []metav1.StatusCause {
	var (
		status    *apierrors.StatusError
		aggregate utilerrors.Aggregate
		single    *field.Error
	)
	switch {
	case errors.As(err, &status) && apierrors.IsInvalid(err):
		return status.ErrStatus.Details.Causes
	case errors.As(err, &aggregate):
		var all []metav1.StatusCause
		for _, part := range aggregate.Errors() {
			all = append(all, causes(part)...)
		}
		return all
	case errors.As(err, &single):
		return []metav1.StatusCause{{Type: metav1.CauseType(single.Type), Field: single.Field, Message: single.ErrorBody()}}
	}
	return []metav1.StatusCause{{Type: metav1.CauseType(field.ErrorTypeInvalid), Message: err.Error()}}
}

// misnamed lists the paths that upstream's errors get wrong.
var misnamed = []struct{ kind, given, meant string }{
	{"KubeadmControlPlane", "dns", "spec.kubeadmConfigSpec.clusterConfiguration.dns"},
	{"KubeadmControlPlane", "spec.machineTemplate.infrastructure", "spec.machineTemplate.spec.infrastructureRef"},
	{"Cluster", "spec.topology.class", "spec.topology.classRef.name"},
	{"ClusterClass", "spec.kubernetesVersion", "spec.kubernetesVersions"},
	{"MachinePool", "spec.taints", "spec.template.spec.taints"},
	{"MachineDeployment", "spec.taints", "spec.template.spec.taints"},
	{"MachineSet", "spec.taints", "spec.template.spec.taints"},
}

// meantPath corrects the path of a webhook's error, where upstream misnames the field or names it only in the message.
func (r *run) meantPath(path manifest.Path, message string, hub map[string]any) manifest.Path {
	kind := r.Version.Kind.Name
	for _, row := range misnamed {
		if given := manifest.P(row.given); row.kind == kind && path.Under(given) {
			path = manifest.P(row.meant).Child(path[len(given):]...)
		}
	}
	if kind == "ClusterClass" && path.Parent().Last() == "ref" {
		path, _ = model.ToV1Beta2(kind, path)
	}
	if path.Last() == "enable" {
		path = path.Parent().Child("enabled")
	}
	// Some errors still use v1beta1's names.
	absentPart := func(p manifest.Path) int { return len(p) - len(manifest.Present(hub, p)) }
	if renamed, _ := model.ToV1Beta2(kind, path); renamed != nil && absentPart(renamed) < absentPart(path) {
		path = renamed
	}
	if len(path) == 0 {
		if key := annotationInMessage(message, r.Hub.GetAnnotations()); key != "" {
			return manifest.Path{"metadata", "annotations", key}
		}
	}
	return path
}

// findValue moves a fault to the very value that it quotes.
func (f *Fault) findValue(hub map[string]any) {
	// The value that TimeoutsDiffer quotes for an absent timeout is a word of upstream's, which is nowhere in the object.
	if !manifest.Has(hub, f.Path) && f.Type != field.ErrorTypeRequired && f.Value != "" && f.Code != TimeoutsDiffer {
		f.Path = search(hub, f.Path, f.Value)
	}
	if !model.IsVariableValue(f.Path) {
		f.narrow(hub)
	}
}

// search looks below the part of a wrong path that exists, for the faulty value or else for the field's name.
func search(hub map[string]any, wrong manifest.Path, bad any) manifest.Path {
	base := manifest.Present(hub, wrong)
	parent, _ := manifest.Get(hub, base)
	best, bestScore := wrong, 0
	manifest.Walk(parent, slices.Clone(base), func(path manifest.Path, value any) {
		score := 0
		if path.Last() == wrong.Last() && !manifest.IsIndex(path.Last()) {
			score++
		}
		if bad != nil && manifest.JSON(value) == manifest.JSON(bad) {
			score += 2
		}
		if score > bestScore {
			best, bestScore = slices.Clone(path), score
		}
	})
	return best
}

// authorPath returns where a path of the hub is in the version that the author wrote.
func (r *run) authorPath(path manifest.Path, hub map[string]any) manifest.Path {
	if r.Version.Name != v1beta1 {
		return path
	}
	old, move := model.ToV1Beta1(r.Version.Kind.Name, path)
	if move != nil && move.Change == model.ToArgs && len(path) > len(move.New) {
		return old[:len(move.Old)].Child(manifest.String(hub, path[:len(move.New)+1].Child("name")))
	}
	if old.Last() == "apiGroup" && shape.At(r.Version.Schema(), old) == nil {
		return old.Parent().Child("apiVersion")
	}
	return old
}
