package topology_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// classOfLoops has 50 patches, each of which loops for as long as the Cluster's variable "turns" says.
func classOfLoops(t *testing.T) string {
	var class strings.Builder
	class.WriteString(fixture.Base(t, "class.yaml") + `  variables:
  - {name: turns, required: true, schema: {openAPIV3Schema: {type: integer}}}
  patches:
`)
	for i := range 50 {
		fmt.Fprintf(&class, `  - name: patch-%d
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - {op: add, path: /spec/template/spec/key%[1]d, valueFrom: {template: "{{ range int .turns }}{{ end }}v%[1]d"}}
`, i)
	}
	return class.String()
}

func TestEachClusterHasItsOwnBudget(t *testing.T) {
	cluster := func(turns int) string {
		return fixture.Base(t, "cluster.yaml") + fmt.Sprintf("    variables: [{name: turns, value: %d}]\n", turns)
	}
	units := fixture.Units(t, t.TempDir()).With(map[string]string{
		"/templates.yaml": fixture.Base(t, "templates.yaml"), "/class.yaml": classOfLoops(t),
		"/runaway.yaml": cluster(1e9), "/ordinary.yaml": cluster(900),
	})
	a := analysis.New(units)
	stops := func(cluster *build.Object) (details []string) {
		s := a.Simulate(cluster)
		if !s.IsChecked() {
			t.Fatal(s.Detail)
		}
		for _, event := range s.Events {
			if event.Kind == topology.PastLimit {
				details = append(details, event.Detail)
			}
		}
		return details
	}
	runaway, ordinary := units.ObjectsIn(units.File("/runaway.yaml"))[0], units.ObjectsIn(units.File("/ordinary.yaml"))[0]
	first := stops(runaway)
	if len(first) != 6 || !strings.Contains(first[0], "it loops") || !strings.Contains(first[5], "no more are run") {
		t.Errorf("want five templates stopped, and one event for all the rest; got %q", first)
	}
	if events := a.Simulate(ordinary).Events; len(events) > 0 {
		t.Errorf("after the runaway Cluster, the ordinary one has the events %+v", events)
	}
	if again := stops(runaway); !slices.Equal(again, first) {
		t.Errorf("the second time gives %q, and the first %q", again, first)
	}
}
