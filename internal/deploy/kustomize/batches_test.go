package kustomize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func object(kind, name string) string {
	return fmt.Sprintf("---\napiVersion: example.org/v1\nkind: %s\nmetadata: {name: %s}\nspec: {own: %[2]s, list: []}\n", kind, name)
}

// randomEntries returns some fields of a kustomization. They name objects by a name that those have at some time, or never.
func randomEntries(r fixture.Random, names ...string) string {
	pick := func(options ...string) string { return fixture.Pick(r, options...) }
	selector := func() string {
		return pick("{kind: A}", "{name: "+pick(names...)+"}", "{kind: B, name: "+pick(names...)+"}", "{name: '.*1'}",
			"{kind: A, namespace: site-1}", "{kind: B, labelSelector: seen=yes}")
	}
	var patches, replacements []string
	for i := range r.IntN(4) {
		patches = append(patches, fmt.Sprintf("{target: %s, patch: '[{\"op\": \"add\", \"path\": \"/spec/list/-\", \"value\": %d}]'}",
			selector(), i))
	}
	for range r.IntN(3) {
		source := pick("sourceValue: fixed", "source: {kind: B, name: "+names[0]+", fieldPath: "+pick("spec.own", "spec.list")+"}")
		replacements = append(replacements, fmt.Sprintf("{%s, targets: [{select: %s, fieldPaths: [spec.copy%d], options: {create: true}}]}",
			source, selector(), r.Int()))
	}
	if r.IntN(3) == 0 {
		patches = append(patches, "{target: {name: "+names[0]+`}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "moved"}]'}`)
	}
	return fmt.Sprintf("patches: [%s]\nreplacements: [%s]\n%s\n", strings.Join(patches, ", "), strings.Join(replacements, ", "),
		pick("", "", "namePrefix: x-", "nameSuffix: -y", "labels: [{pairs: {seen: 'yes'}}]"))
}

func randomFleet(r fixture.Random) map[string]string {
	texts := map[string]string{
		"base/objects.yaml": object("A", "a1") + object("A", "a2") + object("B", "b"),
		"base/kustomization.yaml": "resources: [objects.yaml]\nconfigMapGenerator: [{name: c, literals: [a=b]}]\n" +
			randomEntries(r, "b", "a1"),
		"part/kustomization.yaml": "kind: Component\nconfigMapGenerator: [{name: c, behavior: merge, literals: [c=d]}]\n",
		"many.yaml":               object("B", "top"),
	}
	for i := range 40 {
		texts["many.yaml"] += object("A", fmt.Sprint("m", i))
	}
	resources := "many.yaml"
	for i := range 10 {
		resources += fmt.Sprint(", site-", i)
		texts[fmt.Sprintf("site-%d/kustomization.yaml", i)] = fmt.Sprintf("namespace: site-%d\nresources: [../base]\ncomponents: [%s]\n",
			i, []string{"", "../part"}[r.IntN(2)]) + randomEntries(r, "b", "a2", "x-a1", "moved", "a1-y")
	}
	byName := "patchesStrategicMerge: ['{apiVersion: example.org/v1, kind: A, metadata: {name: m%d}, spec: {own: patched}}']\n"
	texts["kustomization.yaml"] = "resources: [" + resources + "]\n" + fmt.Sprintf(byName, r.IntN(44)) +
		randomEntries(r, "top", "m7", "m31", "x-a1", "x-x-a2", "moved", "a1-y")
	if r.IntN(10) == 0 {
		texts["many.yaml"] += object("A", "m0")
	}
	return texts
}

func TestBatchesGiveWhatOneRunDoes(t *testing.T) {
	printed := func(resources []*kustomize.Resource) (all []string) {
		for _, r := range resources {
			all = append(all, string(r.JSON))
		}
		return all
	}
	built, refused := 0, 0
	for seed := range 30 {
		dir := fixture.Dir(t, randomFleet(fixture.Seeded(seed)))
		batched, atOnce, isBatched, batchedErr, atOnceErr := kustomize.Load(fixture.Load(t, dir).Snapshot, dir, nil).BothWays()
		switch {
		case !isBatched:
		case (batchedErr == nil) != (atOnceErr == nil):
			t.Errorf("seed %d: batches end with %v, and one run with %v", seed, batchedErr, atOnceErr)
		case atOnceErr != nil:
			refused++
		default:
			built++
			if diff := cmp.Diff(printed(atOnce), printed(batched)); diff != "" {
				t.Errorf("seed %d (-one run +batches):\n%s", seed, diff)
			}
		}
	}
	if built < 10 || refused < 3 {
		t.Errorf("only %d trees were built in batches, and %d refused", built, refused)
	}
}
