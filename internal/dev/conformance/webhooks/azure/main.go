// Command azure runs the webhooks of the Azure provider.
package main

import (
	"k8s.io/apimachinery/pkg/runtime"
	infrav1alpha1 "sigs.k8s.io/cluster-api-provider-azure/api/v1alpha1"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	poolv1 "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"
	"sigs.k8s.io/cluster-api-provider-azure/feature"
	poolhooks "sigs.k8s.io/cluster-api-provider-azure/internal/exp/webhooks"
	"sigs.k8s.io/cluster-api-provider-azure/internal/webhooks"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		SetGates: feature.MutableGates.Set,
		Types:    runtime.NewSchemeBuilder(clusterv1.AddToScheme, infrav1alpha1.AddToScheme, infrav1.AddToScheme, poolv1.AddToScheme),
		Webhooks: []host.Webhook{
			&poolhooks.AzureMachinePoolWebhook{}, &poolhooks.AzureMachinePoolMachineWebhook{},
			&webhooks.AzureASOManagedClusterWebhook{}, &webhooks.AzureASOManagedControlPlaneWebhook{},
			&webhooks.AzureASOManagedMachinePoolWebhook{}, &webhooks.AzureClusterIdentityWebhook{},
			&webhooks.AzureClusterWebhook{}, &webhooks.AzureClusterTemplateWebhook{},
			&webhooks.AzureMachineWebhook{}, &webhooks.AzureMachineTemplateWebhook{},
			&webhooks.AzureManagedClusterWebhook{}, &webhooks.AzureManagedClusterTemplateWebhook{},
			&webhooks.AzureManagedControlPlaneWebhook{}, &webhooks.AzureManagedControlPlaneTemplateWebhook{},
			&webhooks.AzureManagedMachinePoolWebhook{}, &webhooks.AzureManagedMachinePoolTemplateWebhook{},
		},
	}.Run()
}
