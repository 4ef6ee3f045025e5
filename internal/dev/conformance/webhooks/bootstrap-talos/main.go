// Command bootstrap-talos runs the webhooks of the Talos bootstrap provider.
package main

import (
	"github.com/siderolabs/cluster-api-bootstrap-provider-talos/api/v1alpha2"
	"github.com/siderolabs/cluster-api-bootstrap-provider-talos/api/v1alpha3"
	"k8s.io/apimachinery/pkg/runtime"

	host "github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		Types: runtime.NewSchemeBuilder(v1alpha2.AddToScheme, v1alpha3.AddToScheme),
		Webhooks: []host.Webhook{
			&v1alpha3.TalosConfig{}, &v1alpha3.TalosConfigTemplate{},
		},
	}.Run()
}
