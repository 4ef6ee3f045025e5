// Command metal3 runs the webhooks of the Metal3 provider.
package main

import (
	"github.com/metal3-io/cluster-api-provider-metal3/api/v1beta1"
	"github.com/metal3-io/cluster-api-provider-metal3/api/v1beta2"
	webhooks "github.com/metal3-io/cluster-api-provider-metal3/internal/webhooks/v1beta2"
	"k8s.io/apimachinery/pkg/runtime"

	host "github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		Types: runtime.NewSchemeBuilder(v1beta1.AddToScheme, v1beta2.AddToScheme),
		Webhooks: []host.Webhook{
			&webhooks.Metal3Cluster{}, &webhooks.Metal3ClusterTemplate{}, &webhooks.Metal3Machine{}, &webhooks.Metal3MachineTemplate{},
			&webhooks.Metal3Data{}, &webhooks.Metal3DataClaim{}, &webhooks.Metal3DataTemplate{},
			&webhooks.Metal3Remediation{}, &webhooks.Metal3RemediationTemplate{},
		},
	}.Run()
}
