package source

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// takeGates writes the feature gates of a cluster's controllers to the configuration, and says what it has done.
func (f *fetcher) takeGates(ctx context.Context) (remark string, err error) {
	const notTaken = "the feature gates are left as they were, since "
	c, err := f.connect(f.KubeContext)
	if err != nil {
		return "", err
	}
	selector := fmt.Sprintf("%s in (%s)", clusterv1.ProviderNameLabel, strings.Join(config.BuiltInProviders, ","))
	controllers, err := list(ctx, c, appsv1.SchemeGroupVersion.String(), "deployments", url.Values{"labelSelector": {selector}},
		func(appsv1.Deployment) bool { return true })
	isCore := func(d appsv1.Deployment) bool { return d.Labels[clusterv1.ProviderNameLabel] == config.CoreProvider }
	switch {
	case hasStatus(err, http.StatusForbidden):
		return notTaken + "you may not list deployments", nil
	case err != nil:
		return "", err
	case !slices.ContainsFunc(controllers, isCore):
		return notTaken + "the cluster has no Deployment of Cluster API's controller", nil
	}
	gates := gatesOf(controllers)
	return "feature gates that are off: " + offIn(gates), f.pins.update(ctx, func(file *pinFile) (err error) {
		for _, name := range config.FeatureGates {
			if old, isSet := file.settings.FeatureGates[name]; err == nil && (!isSet || old != gates[name]) {
				file.text, err = config.Set(file.text, manifest.Path{"featureGates", name}, gates[name])
			}
		}
		return err
	})
}

// gatesOf takes a gate to be on if any controller has it on, since each has only the gates that concern it.
func gatesOf(controllers []appsv1.Deployment) map[string]bool {
	gates := map[string]bool{}
	for _, controller := range controllers {
		for _, container := range controller.Spec.Template.Spec.Containers {
			for name, on := range config.GatesIn(slices.Concat(container.Command, container.Args)) {
				gates[name] = gates[name] || on
			}
		}
	}
	for name, gate := range config.UpstreamGates {
		if _, isSet := gates[name]; !isSet {
			gates[name] = gate.OnByDefault
		}
	}
	return gates
}

func offIn(gates map[string]bool) string {
	off := slices.DeleteFunc(manifest.Keys(gates), func(name string) bool { return gates[name] })
	if len(off) == 0 {
		return "none"
	}
	return strings.Join(off, ", ")
}
