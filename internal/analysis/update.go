package analysis

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/outcome"
	"github.com/capi-ls/capi-ls/internal/target/admission"
)

// Update returns the cluster's answer to an object that replaces one of an earlier snapshot. Its faults are those that creating
// the object would not have. users are the Clusters that an updated class must go on serving.
func (a *Analysis) Update(object *build.Object, base *Analysis, old *build.Object, users []*build.Object) Admission {
	created, stored := a.Admit(object), base.Admit(old)
	switch {
	case created.Result == nil || created.IsSkipped():
		return Admission{Outcome: created.Outcome}
	case slices.ContainsFunc(created.Faults(), admission.Fault.LosesData):
		return Admission{Outcome: created.Outcome}
	case stored.Result == nil:
		return Admission{Outcome: stored.Outcome}
	case len(stored.Faults()) > 0:
		// An object that was refused never reached the cluster, so mending it is a creation.
		return Admission{Outcome: outcome.Check()}
	}
	previous := admission.Previous{Object: stored.Result}
	if class := base.ClassOf(old); class != nil {
		previous.Class = class.Admitted
	}
	for _, cluster := range users {
		if result := a.Admit(cluster).Result; result != nil && result.Hub != nil {
			previous.Clusters = append(previous.Clusters, result)
		}
	}
	request := a.Request(object)
	if request.Partial {
		return Admission{Outcome: created.Outcome}
	}
	return admissionOf(a.Target.Update(request, previous), request)
}
