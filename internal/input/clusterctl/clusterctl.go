// Package clusterctl has clusterctl's list of providers, with where each is released.
package clusterctl

import (
	"context"

	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"
)

// Provider is one entry of the list.
type Provider = config.Provider

// Providers returns those that are known without any configuration.
func Providers() []Provider {
	providers, _ := ProvidersWith("") // only a user's entry can be at fault
	return providers
}

// ProvidersWith returns the list with a user's entries, and the Operator, whose CRDs are released as a provider's are.
func ProvidersWith(entries string) ([]Provider, error) {
	const operatorURL = "https://github.com/kubernetes-sigs/cluster-api-operator/releases/latest/operator-components.yaml"
	reader := config.NewMemoryReader()
	reader.Set(config.ProvidersConfigKey, entries)
	client, err := config.New(context.Background(), "", config.InjectReader(reader))
	if err != nil {
		return nil, err
	}
	providers, err := client.Providers().List()
	return append(providers, config.NewProvider("cluster-api-operator", operatorURL, clusterctlv1.CoreProviderType)), err
}
