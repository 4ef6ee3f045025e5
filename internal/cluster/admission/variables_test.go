package admission_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const variables = `  variables:
  - {name: region, required: true, schema: {openAPIV3Schema: {type: string, enum: [north, south]}}}
  - {name: count, required: true, schema: {openAPIV3Schema: {type: integer, minimum: 5, maximum: 90, default: 7}}}
  - {name: ratio, required: false, schema: {openAPIV3Schema: {type: number, exclusiveMinimum: true, minimum: 0}}}
  - {name: names, required: false, schema: {openAPIV3Schema: {type: array, uniqueItems: true, items: {type: string, pattern: '^[a-d]'}}}}
  - {name: free, required: false, schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}}
  - {name: ruled, required: false, schema: {openAPIV3Schema: {type: integer, x-kubernetes-validations: [{rule: self < 50}]}}}
  - name: disks
    required: false
    schema:
      openAPIV3Schema:
        type: object
        default: {}
        properties:
          kind: {type: string, default: ssd, maxLength: 5}
          byName:
            type: object
            additionalProperties: {type: object, required: [gib], properties: {gib: {type: integer}, fast: {type: boolean, default: true}}}
`

func TestFastDefaultingEqualsUpstreams(t *testing.T) {
	w := fixture.Units(t, fixture.Dir(t, map[string]string{"class.yaml": fixture.Base(t, "class.yaml") + variables}))
	class := analysis.New(w).Class(w.OfKind(workspace.CoreGroup, "ClusterClass")[0])
	accepted := 0
	for seed := range 1500 {
		r := fixture.Seeded(seed)
		some := func(oneIn int) (entries []any) {
			for _, variable := range class.Variables {
				if r.OneIn(oneIn) || variable.Name == "region" && !r.OneIn(oneIn*3) {
					entries = append(entries, map[string]any{"name": variable.Name, "value": r.Value(variable.Schema, 20)})
				}
			}
			return entries
		}
		written, _ := manifest.ParseValue(fixture.Base(t, "cluster.yaml"))
		manifest.Set(written, manifest.P("spec.topology.variables"), some(4))
		manifest.Set(written, manifest.P("spec.topology.workers.machineDeployments.0.variables.overrides"), some(8))
		var ours clusterv1.Cluster
		if err := json.Unmarshal([]byte(manifest.JSON(written)), &ours); err != nil {
			t.Fatal(err)
		}
		theirs := ours.DeepCopy()
		if !admission.DefaultFast(class.Admitted, &ours, manifest.Map(written, nil)) {
			continue
		}
		accepted++
		if errs := (&corehooks.Cluster{}).DefaultAndValidateVariables(t.Context(), theirs, nil, class.Admitted.Hub); len(errs) > 0 {
			t.Fatalf("seed %d: taken as sound, but upstream says %v", seed, errs)
		}
		if diff := cmp.Diff(admission.Value(theirs), admission.Value(&ours)); diff != "" {
			t.Fatalf("seed %d (-upstream +ours):\n%s", seed, diff)
		}
	}
	if accepted < 100 || accepted > 1400 {
		t.Errorf("the values are one-sided: %d of 1500 are accepted", accepted)
	}
}
