package topology_test

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// tally counts the Clusters that both engines patched, and those on which both failed.
type tally struct {
	patched, failed int
	skipped         []string // why each of the other Clusters could not be compared
}

// whyNotComparable returns "" if upstream's engine can be given a Cluster. It has no limits, and no notion of what is unknown.
func whyNotComparable(a *analysis.Analysis, s *analysis.Simulation) string {
	switch {
	case !s.IsChecked():
		return "not generated"
	case slices.ContainsFunc(s.Events, func(e topology.Event) bool { return e.Kind == topology.PastLimit }):
		return "past a limit"
	case len(s.Admission.Result.StandIns) > 0:
		return "placeholders"
	case len(a.Admit(s.Class.Object).Faults()) > 0:
		return "class refused"
	case slices.ContainsFunc(s.Objects, func(o *topology.Object) bool { return o.Empty }):
		return "template missing"
	case slices.ContainsFunc(s.Objects, func(o *topology.Object) bool { return o.External }):
		return "external patch"
	}
	return ""
}

// weFail reports whether a patch failed, or left a null where upstream writes its own keys back. The rules report that null.
func weFail(s *analysis.Simulation) bool {
	return slices.ContainsFunc(s.Events, func(e topology.Event) bool { return e.Kind.Fails() }) ||
		slices.ContainsFunc(s.Objects, func(o *topology.Object) bool {
			return slices.ContainsFunc([]string{"metadata.labels", "metadata.annotations"}, func(path string) bool {
				value, isSet := manifest.Get(o.Value, manifest.P(path))
				return isSet && value == nil
			})
		})
}

// agrees holds the traced result of each Cluster equal to upstream's, failure for failure.
func agrees(t *testing.T, units *build.Units) (count tally) {
	t.Helper()
	a := analysis.New(units)
	if !a.Target.Release.IsLinked() { // `make conformance` holds the others to their own managers
		return count
	}
	for _, cluster := range units.OfKind(workspace.CoreGroup, "Cluster") {
		s := a.Simulate(cluster)
		if reason := whyNotComparable(a, s); reason != "" {
			count.skipped = append(count.skipped, reason)
			continue
		}
		theirs, err := s.Class.Blueprint.PatchedByUpstream(t.Context(), s.Admission.Result.Hub.(*clusterv1.Cluster))
		if fails := weFail(s); fails != (err != nil) {
			t.Fatalf("we fail: %t, and upstream says: %v\n%s", fails, err, s.Class.Object.File.Text)
		} else if fails {
			count.failed++
			continue
		}
		count.patched++
		for i, ours := range slices.DeleteFunc(s.Objects, func(o *topology.Object) bool { return o.Slot == nil }) {
			manifest.Delete(theirs[i].Object, manifest.P("metadata.ownerReferences"))
			if diff := cmp.Diff(manifest.JSON(theirs[i].Object), manifest.JSON(ours.Value)); diff != "" {
				t.Fatalf("%s (-upstream +ours):\n%s\n%s", ours.Kind(), diff, s.Class.Object.File.Text)
			}
		}
	}
	return count
}

func TestFixturesArePatchedAsByUpstream(t *testing.T) {
	if count := agrees(t, fixture.Units(t, fixture.Dir(t, fixture.Fleet(t, 12)))); count.patched != 12 {
		t.Errorf("of the fleet's 12 Clusters, %+v", count)
	}
	var visited atomic.Int32
	t.Cleanup(func() { // the subtests run in parallel, and so end after this function
		if !t.Failed() && flag.Lookup("test.run").Value.String() == "" && int(visited.Load()) != len(fixtureClusters) {
			t.Errorf("only %d of the %d listed fixtures were found", visited.Load(), len(fixtureClusters))
		}
	})
	for _, pattern := range []string{"../../check/engine/testdata/*.txtar", "../../feature/impact/testdata/[ipmt]*.txtar"} {
		fixture.Run(t, pattern, func(t *testing.T, c *fixture.Case) {
			want, isListed := fixtureClusters[path.Base(t.Name())]
			if isListed {
				visited.Add(1)
			}
			if got := agrees(t, c.Units(t)); got.patched+got.failed < want.compared || len(got.skipped) > want.skipped {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

// fixtureClusters says how many Clusters of a fixture must be compared, and how many cannot be, since the fixture is about
// their being refused or unknown. A fixture that is not listed may skip none.
var fixtureClusters = map[string]struct{ compared, skipped int }{
	"class-renamed-nearby":     {skipped: 1},
	"dismissed":                {skipped: 4},
	"headers":                  {skipped: 1},
	"in-place":                 {compared: 1},
	"kubeadm-networks":         {compared: 1, skipped: 2},
	"kustomize-traps":          {compared: 2, skipped: 1},
	"limits":                   {skipped: 2},
	"marks-in-strings":         {skipped: 3},
	"migration":                {compared: 1},
	"namesakes":                {skipped: 4},
	"naming":                   {compared: 2, skipped: 1},
	"naming-shared-patched":    {compared: 1, skipped: 1},
	"needs":                    {compared: 1, skipped: 1},
	"provider-refs":            {skipped: 1},
	"one-cause":                {skipped: 1},
	"own-group":                {skipped: 2},
	"kustomize-operations":     {skipped: 1},
	"output":                   {compared: 1},
	"patch":                    {compared: 4},
	"preconditions":            {compared: 1, skipped: 2},
	"preflight":                {skipped: 1},
	"providers":                {skipped: 1},
	"references":               {skipped: 5},
	"selectors":                {compared: 2},
	"selectors-namespace":      {skipped: 1},
	"settings":                 {compared: 2},
	"simulation":               {compared: 2},
	"topology":                 {compared: 4, skipped: 1},
	"unknown-parts":            {compared: 2, skipped: 4},
	"updates-names":            {skipped: 1},
	"updates-stored-overrides": {skipped: 2},
	"unseen":                   {skipped: 1},
	"updates":                  {compared: 3, skipped: 1},
	"variables":                {skipped: 4},
	"versions":                 {compared: 1, skipped: 1},
}

func TestRandomClassesArePatchedAsByUpstream(t *testing.T) {
	w := fixture.Units(t, t.TempDir())
	var patched, failed int
	for seed := range 600 {
		r := fixture.Seeded(seed)
		folder := fixture.Pick(r, "", "v1beta1/")
		count := agrees(t, w.With(map[string]string{
			"/templates.yaml": fixture.Base(t, folder+"templates.yaml"),
			"/class.yaml":     fixture.Base(t, folder+"class.yaml") + randomVariables + randomPatches(r, folder != ""),
			"/cluster.yaml": fixture.Base(t, folder+"cluster.yaml") +
				fixture.Pick(r, "",
					"        replicas: 2\n        variables: {overrides: [{name: text, value: override}, {name: flag, value: true}]}\n") +
				fixture.Pick(r, "", "    controlPlane: {replicas: 3, metadata: {labels: {tier: top}}}\n") +
				fixture.Pick(r, "", "    variables: [{name: flag, value: true}, {name: nested, value: {list: [a, b], big: 2000000}}]\n"),
		}))
		patched, failed = patched+count.patched, failed+count.failed
	}
	if patched < 150 || failed < 150 || patched+failed < 570 {
		t.Errorf("the classes are one-sided, or too many were skipped: %d patched, %d failed", patched, failed)
	}
}

const randomVariables = `  variables:
  - {name: text, required: false, schema: {openAPIV3Schema: {type: string, default: "1.10"}}}
  - {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: nested, required: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func randomPatches(r fixture.Random, old bool) string {
	kubeadm := map[bool]string{true: "v1beta1", false: "v1beta2"}[old]
	selectors := []string{
		"infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyClusterTemplate, matchResources: {infrastructureCluster: true}",
		"infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, " +
			"matchResources: {controlPlane: true, machineDeploymentClass: {names: ['*']}}",
		"bootstrap.cluster.x-k8s.io/" + kubeadm +
			", kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: ['work*']}}",
		"controlplane.cluster.x-k8s.io/" + kubeadm + ", kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}",
	}
	if !old {
		selectors = append(selectors,
			"infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachinePoolTemplate, matchResources: {machinePoolClass: {names: [pool]}}")
	}
	var out strings.Builder
	out.WriteString("  patches:\n")
	for i := range 1 + r.IntN(2) {
		fmt.Fprintf(&out, "  - name: patch-%d\n", i)
		if r.OneIn(3) {
			fmt.Fprintf(&out, "    enabledIf: %q\n", fixture.Pick(r, "{{ .flag }}",
				"{{ if .nested }}yes{{ end }}", `"true"`, `{{ ne .text "" }}`, "{{ not .builtin.controlPlane }}"))
		}
		fmt.Fprintf(&out, "    definitions:\n    - selector: {apiVersion: %s}\n      jsonPatches:\n", fixture.Pick(r, selectors...))
		out.WriteString("      - {op: add, path: /spec/template/spec/made, value: {list: [1, {k: v}], map: {k: v}}}\n")
		for range 1 + r.IntN(2) {
			out.WriteString("      - " + randomOperation(r) + "\n")
		}
	}
	return out.String()
}

func randomOperation(r fixture.Random) string {
	path := "/spec/" + fixture.Pick(r, "dropped",
		"template/spec/"+fixture.Pick(r, "version", "replicas", "size", "a~1b", "absent/key", "kubeadmConfigSpec/preKubeadmCommands/-"),
		"template/metadata/labels/"+fixture.Pick(r, "tier", "cluster.x-k8s.io~1cluster-name"),
		"template/spec/made/"+fixture.Pick(r, "list", "list/-", "list/0", "map", "map/k", "map/new", "map/k/under"),
		"template/spec/made/"+fixture.Pick(r, "list/-", "map/k"))
	op := fixture.Pick(r, "add", "add", "add", "replace", "remove")
	if op == "remove" {
		return "{op: remove, path: " + path + "}"
	}
	source := fixture.Pick(r,
		"value: "+fixture.Pick(r, "text", "3", "[a]", "{x: {y: 1.5}}"),
		"valueFrom: {variable: '"+fixture.Pick(r, "text", "text", "nested.list[1]", "nested",
			"builtin.cluster.name", "builtin.controlPlane.replicas", "builtin.machineDeployment")+"'}",
		fmt.Sprintf("valueFrom: {template: %q}", fixture.Pick(r, "{{ .text }}",
			"{{ .text | quote }}", "n: {{ .nested.big }}", "{{ range .nested.list }}- {{ upper . }}\n{{ end }}",
			"{{ .builtin | toJson }}", "{{ len .nested }}", "a: b: c", "{{ $_ := set . \"text\" 1 }}{{ .text }}")))
	if strings.HasPrefix(path, "/spec/template/metadata") {
		source = "value: text"
	}
	return fmt.Sprintf("{op: %s, path: %s, %s}", op, path, source)
}
