package analysis

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Update returns the cluster's answer to an object that replaces one of an earlier snapshot. Its faults are those that creating
// the object would not have. users are the Clusters that an updated class must go on serving.
func (a *Analysis) Update(object *build.Object, base *Analysis, old *build.Object, users []*build.Object) Admission {
	var admitted []Admission
	for _, cluster := range users {
		admitted = append(admitted, a.Admit(cluster))
	}
	return a.UpdateServing(object, base, old, admitted)
}

// UpdateServing is Update with the users as the cluster has them, which may be as they were before the change.
func (a *Analysis) UpdateServing(object *build.Object, base *Analysis, old *build.Object, users []Admission) Admission {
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
		return Admission{Outcome: ledger.Check()}
	}
	previous := admission.Previous{Object: stored.Result}
	if class := base.ClassOf(old); class != nil {
		previous.Class = class.Admitted
	}
	for _, cluster := range users {
		if result := cluster.Result; result != nil && result.Hub != nil {
			previous.Clusters = append(previous.Clusters, result)
		}
	}
	request := a.Request(object)
	if request.Partial {
		return Admission{Outcome: created.Outcome}
	}
	return admissionOf(a.Target.Update(request, previous), request)
}

// UpdateGenerated returns the faults of a generated object that the controller changes in place. Creating it would not have them.
// Both the stored object and the new one must have been admitted whole.
func (a *Analysis) UpdateGenerated(object *topology.Object, stored Admission) []admission.Fault {
	return a.Target.Update(a.generatedRequest(object, object.Value), admission.Previous{Object: stored.Result}).Faults
}

// AdmitUnder returns the cluster's answer to a Cluster while its class is still an earlier one.
func (a *Analysis) AdmitUnder(cluster *build.Object, class *Class) Admission {
	request := a.Request(cluster)
	request.Class = class.Admitted
	return a.create(cluster.Kind, request)
}

// UpdateUnder returns the faults that only an update of a stored Cluster has, while its class is still an earlier one.
func (a *Analysis) UpdateUnder(cluster *build.Object, class *Class, stored Admission) []admission.Fault {
	request := a.Request(cluster)
	request.Class = class.Admitted
	return a.Target.Update(request, admission.Previous{Object: stored.Result, Class: class.Admitted}).Faults
}
