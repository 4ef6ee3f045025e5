package subject_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// parts are the objects of one Cluster: each key is a kind, perhaps with "/NAME", and each value a spec, which may hold "metadata".
// The references between Cluster API's contracts are left out, since render writes them.
type parts map[string]any

// needCases is a file of testdata/needs. Each case lays a mistake over the sound Cluster, and then a near miss over the mistake.
type needCases struct {
	Versions map[string]string
	Sound    parts
	Cases    []struct {
		Want         string
		Wrong, Right parts
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p parts) with(patch parts) (merged parts) {
	must(0, utiljson.Unmarshal(must(jsonpatch.MergePatch(must(json.Marshal(p)), must(json.Marshal(patch)))), &merged))
	return merged
}

var hosted = regexp.MustCompile("Managed|K0smotron|Kamaji")

var otherGroups = map[string]string{"IPPool": "ipam", "Provider": "operator"}

func groupOf(kind string) string {
	if own := builtin.Of(kind).OwnGroup; own != "" {
		return own
	}
	for ending, group := range otherGroups {
		if strings.HasSuffix(kind, ending) {
			return group + "." + contract.CoreGroup
		}
	}
	if kind == "AzureManagedControlPlane" || kind == "AzureASOManagedControlPlane" || kind == "GCPManagedControlPlane" {
		return model.GroupOf("AzureCluster")
	}
	return model.GroupOf(kind)
}

func (c needCases) apiVersion(kind string) string {
	version := model.V1Beta2
	for _, prefix := range manifest.Keys(c.Versions) {
		if strings.HasPrefix(kind, prefix) {
			version = c.Versions[prefix]
		}
	}
	return groupOf(kind) + "/" + version
}

// render writes the objects, with the references that make one Cluster of them.
func (c needCases) render(all parts) string {
	all = all.with(parts{"Cluster": parts{}})
	byRole := map[model.Role]string{}
	for _, kind := range manifest.Keys(all) {
		if role, _ := model.RoleOf(groupOf(kind), kind); !strings.Contains(kind, "/") {
			byRole[role] = kind
		}
	}
	refer := func(from, at string, role model.Role) {
		if kind := byRole[role]; kind != "" && all[from] != nil {
			reference := map[string]any{"apiGroup": groupOf(kind), "kind": kind, "name": "demo"}
			if from == "TalosControlPlane" {
				at = "infrastructureTemplate"
			}
			manifest.Set(all[from], manifest.P(at), reference)
		}
	}
	refer("Cluster", "infrastructureRef", model.InfraCluster)
	refer("Cluster", "controlPlaneRef", model.ControlPlane)
	if plane := byRole[model.ControlPlane]; !hosted.MatchString(plane) {
		refer(plane, "machineTemplate.spec.infrastructureRef", model.InfraMachine)
	}
	for workers, role := range map[string]model.Role{"MachineDeployment": model.InfraMachine, "MachinePool": model.InfraMachinePool} {
		if all[workers] != nil {
			all = all.with(parts{workers: parts{"clusterName": "demo", "template": parts{"spec": parts{"clusterName": "demo"}}}})
		}
		refer(workers, "template.spec.infrastructureRef", role)
		refer(workers, "template.spec.bootstrap.configRef", model.Bootstrap)
	}
	var documents []string
	for _, key := range manifest.Keys(all) {
		kind, name, _ := strings.Cut(key+"/demo", "/")
		spec := maps.Clone(all[key].(map[string]any))
		metadata := map[string]any{"name": strings.TrimSuffix(name, "/demo"), "namespace": "team"}
		maps.Copy(metadata, manifest.Map(spec, manifest.P("metadata")))
		if delete(spec, "metadata"); pack.PartKind(kind) != kind {
			spec = map[string]any{"template": map[string]any{"spec": spec}}
		}
		object := parts{"apiVersion": c.apiVersion(kind), "kind": kind, "metadata": metadata, "spec": spec}
		documents = append(documents, string(must(yaml.Marshal(object))))
	}
	return strings.Join(documents, "---\n")
}

func (c needCases) wants(t *testing.T, all parts) (wants []provider.Want, said string) {
	a := analysis.New(fixture.Units(t, fixture.Dir(t, map[string]string{"cluster.yaml": c.render(all)})))
	for _, object := range a.Objects() {
		p := rule.NewPass(a.Reader(object), object)
		wants = append(wants, subject.NeedsOf(p).Wants...)
		for _, gap := range subject.NeedsOf(p).Failures {
			t.Errorf("%s: %v", object.Kind, gap)
		}
	}
	for _, want := range wants {
		said += fmt.Sprintln(want.Message)
	}
	return wants, said
}

func TestEachBuiltinNeedFindsItsMistakeAndSparesANearMiss(t *testing.T) {
	fixture.NeedProviders(t)
	var fired sync.Map
	t.Run("cases", func(t *testing.T) {
		for _, file := range must(filepath.Glob("testdata/needs/*.yaml")) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
				t.Parallel()
				var c needCases
				must(0, yaml.UnmarshalStrict([]byte(fixture.Read(t, file)), &c))
				if _, said := c.wants(t, c.Sound); said != "" {
					t.Errorf("the sound Cluster draws: %s", said)
				}
				for _, each := range c.Cases {
					wrong := c.Sound.with(each.Wrong)
					wants, said := c.wants(t, wrong)
					if !strings.Contains(said, each.Want) {
						t.Errorf("want %q, got %q", each.Want, said)
					}
					for _, want := range wants {
						fired.Store(want.Rule, true)
					}
					if _, said := c.wants(t, wrong.with(each.Right)); said != "" {
						t.Errorf("the near miss of %q draws: %s", each.Want, said)
					}
				}
			})
		}
	})
	for _, known := range builtin.All() {
		if known.Needs() == nil {
			continue
		}
		for _, kind := range known.Needs().Kinds {
			pack.Walk(kind.Needs, func(chain []*pack.Rule) {
				need := chain[len(chain)-1]
				if _, hasFired := fired.LoadOrStore(need, true); need.Message.Text != "" && !hasFired {
					t.Errorf("%s:%d: no case draws it", need.File, need.Message.Line)
				}
				if need.Message.Text != "" && !slices.ContainsFunc(chain, func(r *pack.Rule) bool { return r.Evidence != "" }) {
					t.Errorf("%s:%d: it has no evidence", need.File, need.Message.Line)
				}
			})
		}
	}
}
