//go:build ignore

// The probe is built against one release of Kubernetes. It prints its feature gates, with those that no help text lists.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"

	_ "k8s.io/apiextensions-apiserver/pkg/features"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	logs "k8s.io/component-base/logs/api/v1"
	metrics "k8s.io/component-base/metrics/features"
	_ "k8s.io/controller-manager/pkg/features/register"
	kubeadm "k8s.io/kubernetes/cmd/kubeadm/app/features"
	_ "k8s.io/kubernetes/pkg/features"
)

func main() {
	gates := feature.DefaultMutableFeatureGate
	if err := errors.Join(logs.AddFeatureGates(gates), metrics.AddFeatureGates(gates)); err != nil {
		log.Fatal(err)
	}
	all := map[string]map[featuregate.Feature]featuregate.FeatureSpec{"components": gates.GetAll(), "kubeadm": {}}
	for name, gate := range kubeadm.InitFeatureGates {
		all["kubeadm"][featuregate.Feature(name)] = gate.FeatureSpec
	}
	if err := json.NewEncoder(os.Stdout).Encode(all); err != nil {
		log.Fatal(err)
	}
}
