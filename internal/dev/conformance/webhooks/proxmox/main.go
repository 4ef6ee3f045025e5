// Command proxmox runs the webhooks of the Proxmox provider.
package main

import (
	"github.com/ionos-cloud/cluster-api-provider-proxmox/api/v1alpha1"
	"github.com/ionos-cloud/cluster-api-provider-proxmox/api/v1alpha2"
	"github.com/ionos-cloud/cluster-api-provider-proxmox/internal/webhook"
	"k8s.io/apimachinery/pkg/runtime"

	host "github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		Types: runtime.NewSchemeBuilder(v1alpha1.AddToScheme, v1alpha2.AddToScheme),
		Webhooks: []host.Webhook{
			&webhook.ProxmoxCluster{}, &webhook.ProxmoxClusterTemplate{}, &webhook.ProxmoxMachine{}, &webhook.ProxmoxMachineTemplate{},
		},
	}.Run()
}
