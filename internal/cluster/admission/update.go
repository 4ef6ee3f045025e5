package admission

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
)

// Previous is the settled state that an update replaces.
type Previous struct {
	Object *Result
	// Class is the class that an updated Cluster had.
	Class *Class
	// Clusters are those that use an updated class.
	Clusters []*Result
}

// Update admits a changed object. Its faults are those that only an update has: of the transition rules and of the update webhook.
// The request must be whole, and must decode without losing data.
func Update(featureGates gates.Set, request Request, previous Previous) *Result {
	defer featureGates.Hold()()
	r := newRun(request, likelyValues)
	onCreate := r.create().Faults
	var faults, webhookFaults []Fault
	if old, err := previous.Object.Served(request.Version); err == nil {
		if previous.Object.version.Name == request.Version.Name {
			old = previous.Object.Value
		}
		faults = r.certain(r.Value, faultsOf(Rule, r.Value, r.Version.ValidateRules(context.Background(), r.Value, old)))
	}
	if r.Hub != nil && previous.Object.Hub != nil {
		webhookFaults = r.certain(r.Value, r.asRelease(r.updateWebhook(previous), &previous))
	}
	r.Faults = slices.DeleteFunc(distinct(faults, webhookFaults), func(f Fault) bool {
		return slices.ContainsFunc(onCreate, func(known Fault) bool { return known.Path.Equal(f.Path) })
	})
	return &r.Result
}

func (r *run) updateWebhook(previous Previous) []Fault {
	for _, user := range previous.Clusters {
		r.client.Clusters = append(r.client.Clusters, *user.Hub.(*clusterv1.Cluster))
	}
	if plane, isPlane := r.Hub.(*controlplanev1.KubeadmControlPlane); isPlane && r.Version.Name == v1beta1 {
		keepTimeouts(&plane.Spec.KubeadmConfigSpec, previous.Object.Hub.(*controlplanev1.KubeadmControlPlane).Spec.KubeadmConfigSpec)
	}
	cluster, isCluster := r.Hub.(*clusterv1.Cluster)
	if !isCluster || !cluster.Spec.Topology.IsDefined() {
		return r.callWebhook(func(ctx context.Context) error {
			// Whatever version each was written in, a webhook gets both with one type and one status.
			was, is, old := Value(previous.Object.Hub), Value(r.Hub), r.kind.newHub()
			for _, key := range []string{"apiVersion", "kind", "status"} {
				was[key] = is[key]
			}
			if err := recode(was, old); err != nil {
				return err
			}
			return r.kind.validate(ctx, r.client, old, r.Hub)
		})
	}
	old := previous.Object.Hub.(*clusterv1.Cluster).DeepCopy()
	r.settle(old, cluster, previous.Class)
	faults := r.callWebhook(func(ctx context.Context) error {
		errs := (&corehooks.Cluster{}).DefaultAndValidateVariables(ctx, cluster, old, r.client.Classes[0])
		if r.Class != nil && len(errs) > 0 {
			return apierrors.NewInvalid(clusterv1.GroupVersion.WithKind("Cluster").GroupKind(), cluster.Name, errs)
		}
		return nil
	})
	faults = append(faults, r.callWebhook(func(ctx context.Context) error { return r.kind.validate(ctx, r.client, old, cluster) })...)
	if r.Class == nil { // only these do not depend on the class
		faults = slices.DeleteFunc(faults, func(f Fault) bool {
			return !f.Hub.Under(model.Hub("spec.topology.version")) && !f.Hub.Under(model.Hub("spec.topology.classRef"))
		})
	}
	return faults
}

// keepTimeouts does what the conversion annotation does: an update in v1beta1 cannot take a stored timeout away.
func keepTimeouts(spec *bootstrapv1.KubeadmConfigSpec, stored bootstrapv1.KubeadmConfigSpec) {
	spec.InitConfiguration.Timeouts = cmp.Or(spec.InitConfiguration.Timeouts, stored.InitConfiguration.Timeouts)
	spec.JoinConfiguration.Timeouts = cmp.Or(spec.JoinConfiguration.Timeouts, stored.JoinConfiguration.Timeouts)
}

// settle gives the Clusters and the client what the controllers would have made of the old state.
func (r *run) settle(old, cluster *clusterv1.Cluster, oldClass *Class) {
	r.client.Contract, r.client.APIVersion, r.client.SettledVersion = model.V1Beta2, model.V1Beta2, old.Spec.Topology.Version
	if old.Spec.Topology.IsDefined() {
		generated := clusterv1.ContractVersionedObjectReference{APIGroup: model.ControlPlaneGroup, Kind: "ControlPlane", Name: cluster.Name}
		old.Spec.ControlPlaneRef, cluster.Spec.ControlPlaneRef = generated, generated
		cluster.Spec.InfrastructureRef = old.Spec.InfrastructureRef
	}
	if r.Class == nil {
		// An unseen class may list versions, which allows skipping a minor one.
		unseen := &clusterv1.ClusterClass{Spec: clusterv1.ClusterClassSpec{KubernetesVersions: []string{cluster.Spec.Topology.Version}}}
		r.client.Classes = []*clusterv1.ClusterClass{reconcile(unseen, &model.Class{}).Hub}
	} else if oldClass != nil {
		r.client.Classes = append(r.client.Classes, oldClass.Hub)
	}
}
