package analysis

import (
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Update returns the cluster's answer to a whole object that replaces a whole one of an earlier snapshot. Its faults are those that
// creating the object would not have. users are the Clusters that an updated class must go on serving, as the cluster has them.
func (a *Analysis) Update(object *build.Object, base *Analysis, old *build.Object, users []Admission) Admission {
	previous := admission.Previous{Object: base.Admit(old).Result}
	if class := base.ClassOf(old); class != nil {
		previous.Class = class.Admitted
	}
	for _, cluster := range users {
		if result := cluster.Result; result != nil && result.Hub != nil {
			previous.Clusters = append(previous.Clusters, result)
		}
	}
	request := a.Request(object)
	return admissionOf(a.Target.Update(request, previous), request)
}

// UpdateGenerated is Update for a generated object that the controller changes in place.
func (a *Analysis) UpdateGenerated(object *topology.Object, stored Admission) Admission {
	request := a.generatedRequest(object, object.Value)
	return admissionOf(a.Target.Update(request, admission.Previous{Object: stored.Result}), request)
}

// FaultsUnder returns the faults of a Cluster while its class is still an earlier one. stored is the Cluster that it replaces, or nil
// to leave out those that only an update has.
func (a *Analysis) FaultsUnder(cluster *build.Object, class *Class, stored *Admission) []admission.Fault {
	request := a.Request(cluster)
	request.Class = class.Admitted
	if faults := a.create(cluster.Kind, request).Faults(); len(faults) > 0 || stored == nil {
		return faults
	}
	return a.Target.Update(request, admission.Previous{Object: stored.Result, Class: class.Admitted}).Faults
}
