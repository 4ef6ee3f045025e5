// Command gcp runs the webhooks of the GCP provider.
package main

import (
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/cluster-api-provider-gcp/api/v1beta1"
	expv1beta1 "sigs.k8s.io/cluster-api-provider-gcp/exp/api/v1beta1"
	exp "sigs.k8s.io/cluster-api-provider-gcp/exp/webhooks"
	"sigs.k8s.io/cluster-api-provider-gcp/webhooks"

	host "github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		Types: runtime.NewSchemeBuilder(v1beta1.AddToScheme, expv1beta1.AddToScheme),
		Webhooks: []host.Webhook{
			&webhooks.GCPCluster{}, &webhooks.GCPClusterTemplate{}, &webhooks.GCPMachine{}, &webhooks.GCPMachineTemplate{},
			&exp.GCPMachinePool{}, &exp.GCPManagedCluster{}, &exp.GCPManagedClusterTemplate{},
			&exp.GCPManagedControlPlane{}, host.Setup(exp.SetupGCPManagedControlPlaneTemplateWebhookWithManager),
			&exp.GCPManagedMachinePool{}, host.Setup(exp.SetupGCPManagedMachinePoolTemplateWebhookWithManager),
		},
	}.Run()
}
