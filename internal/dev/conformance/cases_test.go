//go:build conformance

package conformance

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const clusterConfiguration = "spec.kubeadmConfigSpec.clusterConfiguration"

// chosen are edits of a v1beta1 control plane that a seed seldom meets, and on which the releases differ. nil removes a field.
var chosen = []struct {
	path  string
	value any
}{
	{clusterConfiguration, nil},
	{clusterConfiguration, map[string]any{}},
	{clusterConfiguration + ".apiServer", nil},
	{clusterConfiguration + ".imageRepository", ""},
	{"spec.kubeadmConfigSpec.initConfiguration", nil},
	{"spec.kubeadmConfigSpec.joinConfiguration", nil},
	{"spec.machineTemplate.infrastructureRef.apiVersion", "v1beta2"},
	{"spec.machineTemplate.infrastructureRef.apiVersion", "infrastructure.cluster.x-k8s.io"},
}

// TestChosenCases sends each edit as a new object, and as an update.
func TestChosenCases(t *testing.T) {
	s := startServer(t)
	s.startManagers(t)
	units, originals := s.install(t)
	var all []*mutant
	for _, o := range originals {
		for _, edit := range chosen {
			if o.version.Kind.Name != "KubeadmControlPlane" || o.version.Name != model.V1Beta1 {
				break
			}
			value := runtime.DeepCopyJSON(o.value)
			if manifest.Delete(value, manifest.P(edit.path)); edit.value != nil {
				manifest.Set(value, manifest.P(edit.path), edit.value)
			}
			all = append(all, &mutant{original: o, value: value, text: string(must(yaml.Marshal(value)))})
		}
	}
	for _, v := range append(judgeAll(t, units, all, s.judgeCreation), judgeAll(t, units, all, s.judgeUpdate)...) {
		if v.outcome() == unexplained {
			t.Error(v)
		}
	}
}
