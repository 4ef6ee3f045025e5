package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	webhookv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// A page of CRDs stays under crd.MaxSize even if each is as large as etcd allows.
const pageSize = "50"

// cluster is an API server.
type cluster struct {
	*fetcher
	context, host string
	transport     http.RoundTripper
}

// fetchCluster leaves out what differs between two clusters with the same providers, so that they give the same digest.
func (f *fetcher) fetchCluster(ctx context.Context, provider *config.Provider) ([]crd.Stream, error) {
	c, err := f.connect(cmp.Or(f.KubeContext, strings.TrimPrefix(provider.Source, clusterPrefix)))
	if err != nil {
		return nil, err
	}
	provider.Source = clusterPrefix + c.context
	definitions, err := list(ctx, c, apiextensionsv1.SchemeGroupVersion.String(), "customresourcedefinitions", url.Values{},
		belongsToClusterAPI)
	if err != nil {
		return nil, err
	}
	if len(definitions) == 0 {
		return nil, fmt.Errorf("the cluster of context %q has no Cluster API CRDs; is it a management cluster?", c.context)
	}
	webhooks, err := list(ctx, c, webhookv1.SchemeGroupVersion.String(), "mutatingwebhookconfigurations", url.Values{},
		func(webhookv1.MutatingWebhookConfiguration) bool { return true })
	if err != nil && !hasStatus(err, http.StatusForbidden) { // they only soften two findings, so CRDs alone will do
		return nil, err
	}
	var documents []string
	for _, definition := range definitions {
		definition.TypeMeta = metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}
		definition.ObjectMeta = metav1.ObjectMeta{Name: definition.Name, Labels: clusterAPILabels(definition.Labels)}
		definition.Spec.Conversion, definition.Status = nil, apiextensionsv1.CustomResourceDefinitionStatus{}
		document, err := yaml.Marshal(definition)
		if err != nil {
			return nil, err
		}
		documents = append(documents, string(document))
	}
	mutated, err := yaml.Marshal(mutatingRules(webhooks, definitions))
	return []crd.Stream{{Origin: c.origin(), Text: strings.Join(append(documents, string(mutated)), "---\n")}}, err
}

func (c *cluster) origin() string { return fmt.Sprintf("the cluster of context %q", c.context) }

func (f *fetcher) connect(contextName string) (*cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = f.Kubeconfig, nil
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	c := &cluster{fetcher: f, context: cmp.Or(contextName, kubeconfig.CurrentContext)}
	if c.context == "" {
		return nil, errors.New("no cluster is selected; pass --kubeconfig or --context")
	} else if kubeconfig.Contexts[c.context] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q; pass --kubeconfig or --context", c.context)
	}
	settings, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, c.context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err == nil {
		c.transport, err = rest.TransportFor(settings)
	}
	var host *url.URL
	if err == nil {
		host, _, err = rest.DefaultServerUrlFor(settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.origin(), err)
	}
	c.host = strings.TrimRight(host.String(), "/")
	return c, nil
}

// list returns the wanted objects of a resource, in order of name.
func list[T any](ctx context.Context, c *cluster, apiVersion, resource string, query url.Values,
	wanted func(T) bool) (items []T, err error) {
	type page struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []T             `json:"items"`
	}
	for query.Set("limit", pageSize); ; {
		found, err := downloadJSON[page](ctx, c.fetcher, request{
			url: c.host + "/apis/" + apiVersion + "/" + resource + "?" + query.Encode(), accept: "application/json",
			origin: resource + " in " + c.origin(), transport: c.transport,
		})
		if err != nil {
			return nil, err
		}
		items = append(items, slices.DeleteFunc(found.Items, func(item T) bool { return !wanted(item) })...)
		if found.Metadata.Continue == "" {
			return items, nil
		}
		query.Set("continue", found.Metadata.Continue)
	}
}

func belongsToClusterAPI(definition apiextensionsv1.CustomResourceDefinition) bool {
	return strings.HasSuffix("."+definition.Spec.Group, "."+clusterv1.GroupVersion.Group) || len(clusterAPILabels(definition.Labels)) > 0
}

// clusterAPILabels keeps the labels that name the provider and its contracts.
func clusterAPILabels(labels map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range labels {
		if strings.HasPrefix(key, clusterv1.GroupVersion.Group+"/") {
			kept[key] = value
		}
	}
	return kept
}

// mutatingRules returns one configuration with a rule for each of the CRDs that some webhook names.
func mutatingRules(configurations []webhookv1.MutatingWebhookConfiguration,
	definitions []apiextensionsv1.CustomResourceDefinition) webhookv1.MutatingWebhookConfiguration {
	var all, kept []webhookv1.RuleWithOperations
	for _, configuration := range configurations {
		for _, webhook := range configuration.Webhooks {
			all = append(all, webhook.Rules...)
		}
	}
	for _, definition := range definitions {
		group, plural := definition.Spec.Group, definition.Spec.Names.Plural
		if slices.ContainsFunc(all, func(rule webhookv1.RuleWithOperations) bool {
			return slices.Contains(rule.APIGroups, group) && slices.Contains(rule.Resources, plural)
		}) {
			kept = append(kept, webhookv1.RuleWithOperations{Rule: webhookv1.Rule{APIGroups: []string{group}, Resources: []string{plural}}})
		}
	}
	return webhookv1.MutatingWebhookConfiguration{
		TypeMeta: metav1.TypeMeta{Kind: "MutatingWebhookConfiguration"},
		Webhooks: []webhookv1.MutatingWebhook{{Rules: kept}},
	}
}
