// Command openstack runs the webhooks of the OpenStack provider.
package main

import (
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/cluster-api-provider-openstack/api/v1alpha1"
	"sigs.k8s.io/cluster-api-provider-openstack/api/v1beta1"
	"sigs.k8s.io/cluster-api-provider-openstack/pkg/webhooks"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	all := func(m manager.Manager) error { return errors.Join(webhooks.RegisterAllWithManager(m)...) }
	host.Provider{
		Types:    runtime.NewSchemeBuilder(v1alpha1.AddToScheme, v1beta1.AddToScheme),
		Webhooks: []host.Webhook{host.Setup(all)},
	}.Run()
}
