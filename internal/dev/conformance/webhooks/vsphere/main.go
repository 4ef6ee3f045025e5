// Command vsphere runs the webhooks of the vSphere provider, for both of its API groups.
package main

import (
	"k8s.io/apimachinery/pkg/runtime"
	govmomiv1beta1 "sigs.k8s.io/cluster-api-provider-vsphere/api/govmomi/v1beta1"
	govmomiv1beta2 "sigs.k8s.io/cluster-api-provider-vsphere/api/govmomi/v1beta2"
	supervisorv1beta1 "sigs.k8s.io/cluster-api-provider-vsphere/api/supervisor/v1beta1"
	supervisorv1beta2 "sigs.k8s.io/cluster-api-provider-vsphere/api/supervisor/v1beta2"
	"sigs.k8s.io/cluster-api-provider-vsphere/feature"
	"sigs.k8s.io/cluster-api-provider-vsphere/webhooks"
	"sigs.k8s.io/cluster-api-provider-vsphere/webhooks/vmware"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/capi-ls/capi-ls/webhookhost"
)

// networkProvider is the manager's --network-provider flag, which is empty unless the platform sets it.
const networkProvider = ""

func onSupervisor(setup func(manager.Manager, string) error) host.Setup {
	return func(m manager.Manager) error { return setup(m, networkProvider) }
}

func main() {
	host.Provider{
		SetGates: feature.MutableGates.Set,
		Types: runtime.NewSchemeBuilder(
			govmomiv1beta1.AddToScheme, govmomiv1beta2.AddToScheme, supervisorv1beta1.AddToScheme, supervisorv1beta2.AddToScheme,
		),
		Webhooks: []host.Webhook{
			&webhooks.VSphereClusterTemplate{}, &webhooks.VSphereDeploymentZone{}, &webhooks.VSphereFailureDomain{},
			&webhooks.VSphereMachine{}, &webhooks.VSphereMachineTemplate{}, &webhooks.VSphereVM{},
			onSupervisor(new(vmware.VSphereCluster).SetupWebhookWithManager),
			onSupervisor(new(vmware.VSphereMachine).SetupWebhookWithManager),
			onSupervisor(new(vmware.VSphereMachineTemplate).SetupWebhookWithManager),
		},
	}.Run()
}
