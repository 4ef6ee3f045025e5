package admission

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
)

func (r *run) webhookFaults(err error) []Fault {
	hub := Value(r.Hub)
	var faults []Fault
	for _, cause := range causes(err) {
		fault := Fault{Stage: Webhook, Type: field.ErrorType(cause.Type)}
		fault.Value, fault.Detail = splitMessage(fault.Type, cause.Message)
		fault.Path = manifest.ParseField(hub, cause.Field)
		r.repair(&fault, hub)
		fault.Hub, fault.Path = fault.Path, r.authorPath(fault.Path, hub)
		if value, _ := manifest.Get(hub, fault.Hub); !manifest.Has(r.Value, fault.Path) && manifest.HoldsUnknown(value) && model.IsVariableValue(fault.Hub) {
			continue // a default from the class, with a placeholder in it
		}
		faults = append(faults, r.asMissing(fault))
	}
	return faults
}

var refusesZero = regexp.MustCompile(`^(template \w+ must be (defined|of form)|(classRef.name )?cannot be empty)|should be at least 1 chars long$`)

// asMissing turns a complaint about the zero value that Go's types gave a field into one about the field that the author left out.
func (r *run) asMissing(f Fault) Fault {
	present := manifest.Present(r.Value, f.Path)
	if len(present) == len(f.Path) || !refusesZero.MatchString(f.Detail) {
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

// splitMessage undoes field.Error's formatting, `Invalid value: VALUE: DETAIL`, which is all that a webhook's answer holds.
func splitMessage(errorType field.ErrorType, message string) (value any, detail string) {
	rest, found := strings.CutPrefix(message, errorType.String())
	if !found {
		return nil, message
	}
	rest = strings.TrimPrefix(rest, ": ")
	if slices.Contains([]field.ErrorType{field.ErrorTypeRequired, field.ErrorTypeForbidden, field.ErrorTypeTooLong, field.ErrorTypeInternal}, errorType) {
		return nil, rest
	}
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ = strconv.Unquote(quoted)
		rest = rest[len(quoted):]
	} else if decoder := json.NewDecoder(strings.NewReader(rest)); decoder.Decode(&value) == nil {
		rest = rest[decoder.InputOffset():]
	}
	return value, strings.TrimSpace(strings.TrimPrefix(rest, ":"))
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

// repair makes a fault's path lead to the value that upstream meant.
func (r *run) repair(f *Fault, hub map[string]any) {
	kind := r.Version.Kind.Name
	for _, row := range misnamed {
		if given := manifest.P(row.given); row.kind == kind && f.Path.Under(given) {
			f.Path = manifest.P(row.meant).Child(f.Path[len(given):]...)
		}
	}
	if kind == "ClusterClass" && f.Path.Parent().Last() == "ref" {
		f.Path, _ = model.ToV1Beta2(kind, f.Path)
	}
	if f.Path.Last() == "enable" {
		f.Path = f.Path.Parent().Child("enabled")
	}
	// Some errors still use v1beta1's names.
	if renamed, _ := model.ToV1Beta2(kind, f.Path); renamed != nil && len(manifest.Present(hub, renamed))-len(renamed) > len(manifest.Present(hub, f.Path))-len(f.Path) {
		f.Path = renamed
	}
	if len(f.Path) == 0 {
		for key := range r.Hub.GetAnnotations() {
			if strings.Contains(f.Detail, strconv.Quote(key)) {
				f.Path = manifest.Path{"metadata", "annotations", key}
			}
		}
	}
	if !manifest.Has(hub, f.Path) && f.Type != field.ErrorTypeRequired && f.Value != "" {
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
