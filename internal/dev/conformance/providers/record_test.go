//go:build conformance

package providers

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

var (
	mutants = flag.Int("mutants", 4000, "how many mutants to try on each provider, before those for the rules that are still unbroken")
	seed    = flag.Uint64("seed", 1, "the seed of the mutants")
	write   = flag.Bool("record", false, "write the verdicts to testdata")
)

// trial is one run against one provider.
type trial struct {
	*webhooks
	*mutator
	target target.Target
	// accepted holds, for each served version, the objects that the webhooks have accepted. Mutants are made from them.
	accepted map[*schema.Version][]object
	aims     []aimed
	seen     map[string]bool
	kept     []*mutant
	counts   *tally
}

type aimed struct {
	aim
	version *schema.Version
}

func TestRealWebhooks(t *testing.T) {
	for _, p := range provenPacks() {
		t.Run(p.Name, func(t *testing.T) {
			w := startWebhooks(t, p)
			fixture.GoldenFile(t, "../../../provider/builtin/"+p.Name+"/types.json", w.describeTypes(t, p))
			run := newTrial(t, p, w)
			versions := slices.DeleteFunc(w.versions(), func(v *schema.Version) bool { return run.accepted[v] == nil })
			// Half of the mutants change any field, which finds what the pack lacks. The others change what some rule reads.
			for len(run.kept) < *mutants {
				next := aimed{version: pick(run.mutator, versions)}
				if len(run.kept)%2 == 0 {
					next = pick(run.mutator, run.aims)
				}
				run.try(t, run.next(next))
			}
			for _, rule := range leafRules(p) {
				run.breakAlone(t, rule)
			}
			t.Log(run.counts.conclude(t, p))
			if *write && !t.Failed() {
				run.write(t, p.Name)
			}
		})
	}
}

func (w *webhooks) versions() (all []*schema.Version) {
	for _, kind := range w.catalog.Kinds() {
		all = append(all, kind.Versions...)
	}
	return all
}

func newTrial(t *testing.T, p *pack.Pack, w *webhooks) *trial {
	run := &trial{
		webhooks: w, target: target.New(release.Release{}, must(schema.Builtin()).With(w.catalog), nil), counts: newTally(),
		mutator:  &mutator{Rand: rand.New(rand.NewPCG(*seed, 0)), fields: map[*schema.Version][]manifest.Path{}},
		accepted: map[*schema.Version][]object{}, seen: map[string]bool{},
	}
	if err := yaml.UnmarshalStrict([]byte(fixture.Read(t, "testdata/values.yaml")), &run.values); err != nil {
		t.Fatal(err)
	}
	for i, suited := range run.values {
		run.values[i].pattern = regexp.MustCompile("(" + suited.Fields + ")$")
	}
	for document := range strings.SplitSeq(fixture.Read(t, "testdata/"+p.Name+".yaml"), "---\n") {
		run.addOriginal(t, decodeObject(must(yaml.YAMLToJSON([]byte(document)))))
	}
	for _, version := range w.versions() {
		p.Kind(version.Kind.Group, version.Kind.Name).Walk(func(chain []*pack.Rule) {
			if !isLeaf(chain[len(chain)-1]) || !holdsIn(p.ProvenOn, chain) {
				return
			}
			if a := run.aimAt(version, chain); run.accepted[version] == nil {
				t.Fatalf("testdata/%s.yaml has no %s in %s", p.Name, version.Kind.Name, version.Name)
			} else if a.fields != nil {
				run.aims = append(run.aims, aimed{a, version})
			}
		})
	}
	return run
}

// addOriginal takes the spec of an original for its kind and for the template of its kind, in each version that it fits.
func (run *trial) addOriginal(t *testing.T, original object) {
	fits := false
	for _, version := range run.versions() {
		spec, kind := original["spec"], original["kind"].(string)
		if version.Kind.Name == kind+"Template" {
			spec = object{"template": object{"spec": spec}}
		} else if version.Kind.Name != kind {
			continue
		}
		metadata := object{"name": "demo", "namespace": "team", "labels": object{"cluster.x-k8s.io/cluster-name": "owner"}}
		maps.Copy(metadata, manifest.Map(original, manifest.P("metadata")))
		m := &mutant{Object: object{"apiVersion": version.APIVersion(), "kind": version.Kind.Name, "metadata": metadata, "spec": spec}}
		if _, unknown := version.Decode(m.Object); unknown == nil && run.judge(m) && !m.Refused {
			fits, run.accepted[version] = true, append(run.accepted[version], m.Object)
		} else if m.reason != "" {
			t.Logf("not an original for %s: %.300s", version.Kind.Name, m.reason)
		}
	}
	if !fits {
		t.Errorf("no version accepts the original %s", manifest.JSON(original))
	}
}

var networks = []object{
	{"services": object{"cidrBlocks": []any{"192.168.0.0/16"}}},
	{"services": object{"cidrBlocks": []any{"192.168.0.0/16", "fd00::/108"}}},
	{"pods": object{"cidrBlocks": []any{"10.244.0.0/16", "fd01::/64"}}},
	nil,
}

func (run *trial) next(a aimed) *mutant {
	from := run.accepted[a.version]
	// The first few are the originals, which are small and which reach the most rules.
	original := pick(run.mutator, from[:pick(run.mutator, []int{min(len(from), 4), len(from)})])
	m := &mutant{}
	if strings.HasPrefix(a.version.Kind.Name, "AzureManagedControlPlane") {
		m.Network = networks[max(run.IntN(40)-36, 0)]
	}
	changes := 1 + run.IntN(2)
	if a.rule != nil {
		changes = 1 + run.IntN(5)
	}
	if a.only == pack.Update || a.only == "" && run.IntN(3) == 0 {
		m.Old, changes = run.mutate(original, a.version, a.aim, run.IntN(changes+1)), 1+run.IntN(2)
		original = m.Old
	}
	m.Object = run.mutate(original, a.version, a.aim, changes)
	if m.Old != nil {
		manifest.Set(m.Object, manifest.P("metadata.name"), manifest.String(m.Old, manifest.P("metadata.name")))
	}
	return m
}

// try asks the webhooks about a mutant that is new and that the CRD accepts, and compares their verdict with ours.
func (run *trial) try(t *testing.T, m *mutant) {
	key := manifest.JSON([]object{m.Object, m.Old, m.Network})
	if run.seen[key] || manifest.JSON(m.Old) == manifest.JSON(m.Object) || needsKey(m) && run.IntN(20) > 0 {
		return
	}
	if run.seen[key] = true; !run.judge(m) {
		return
	}
	run.kept = append(run.kept, m)
	run.counts.add(t, run.target, m)
	const largestOriginal = 1500
	if version := versionOf(run.catalog, m.Object); m.Old == nil && !m.Refused && len(key) < largestOriginal && !needsKey(m) {
		run.accepted[version] = append(run.accepted[version], m.Object)
	}
}

// needsKey reports whether Azure's webhook may make an RSA key for a mutant, which takes it up to a second.
func needsKey(m *mutant) bool {
	lacksKey := func(o object) bool {
		encoded, kind := manifest.JSON(o), fmt.Sprint(o["kind"])
		return strings.Contains(encoded, `"sshPublicKey":""`) || strings.HasPrefix(kind, "AzureMachine") &&
			kind != "AzureMachinePoolMachine" && !strings.Contains(encoded, "sshPublicKey")
	}
	return lacksKey(m.Object) || lacksKey(m.Old)
}

// breakAlone looks for a mutant that breaks one rule and no other, or failing that for any that breaks it.
// Only capi-ls is asked until one is found, since that is faster.
func (run *trial) breakAlone(t *testing.T, rule *pack.Rule) {
	aims := slices.DeleteFunc(slices.Clone(run.aims), func(a aimed) bool { return a.rule != rule })
	const attemptsAlone, attempts = 1000, 10000
	for i := 0; i < attempts && len(aims) > 0 && !run.counts.alone[rule] && (i < attemptsAlone || !run.counts.fired[rule]); i++ {
		m := run.next(pick(run.mutator, aims))
		faults := ask(run.target, m).faults
		if slices.ContainsFunc(faults, func(f provider.Fault) bool { return f.Rule == rule }) && (len(faults) == 1 || !run.counts.fired[rule]) {
			run.try(t, m)
		}
	}
}

// describeTypes returns the text of a pack's types.json, with a line for each kind and each type.
func (w *webhooks) describeTypes(t *testing.T, p *pack.Pack) string {
	kinds, types := map[string]string{}, map[string]string{}
	for _, version := range w.versions() {
		known := p.Kind(version.Kind.Group, version.Kind.Name)
		if known == nil || strings.HasSuffix(known.Name, "Template") && !known.KnowsEdits() {
			t.Fatalf("the pack does not list %s of %s, or does not say whether it can be edited", version.Kind.Name, version.Kind.Group)
		}
		typed := pack.TypedKind{Outline: pack.Outline(version.Schema()), Converted: w.isConverted(version)}
		if known.Mutated || known.Rules != nil {
			described := call[struct {
				Root  string
				Types map[string]*pack.Type
			}](w, object{"describe": object{"apiVersion": version.APIVersion(), "kind": version.Kind.Name}})
			typed.Root = described.Root
			for name, goType := range described.Types {
				types[name] = string(must(json.Marshal(goType)))
			}
		}
		kinds[version.APIVersion()+" "+version.Kind.Name] = string(must(json.Marshal(typed)))
	}
	lines := func(entries map[string]string) string {
		var all []string
		for _, name := range manifest.Keys(entries) {
			all = append(all, fmt.Sprintf("%q:%s", name, entries[name]))
		}
		return strings.Join(all, ",\n")
	}
	return fmt.Sprintf("{\"version\":%d,\n\"kinds\":{\n%s\n},\n\"types\":{\n%s\n}}\n", pack.FormatVersion, lines(kinds), lines(types))
}

func (run *trial) write(t *testing.T, name string) {
	r := record{Version: recordVersion, Mutants: run.kept}
	for _, definition := range run.bundle.Definitions {
		kind := recordedKind{*definition, map[string]json.RawMessage{}}
		for _, version := range run.catalog.Kind(definition.Group, definition.Kind).Versions {
			spec := fieldsOf(shape.At(version.Schema(), manifest.P("spec")))
			kind.Fields[version.Name] = must(json.Marshal(object{"type": "object", "properties": object{"spec": spec}}))
		}
		r.Kinds = append(r.Kinds, kind)
	}
	// Alike mutants compress better side by side. A random default would make each record differ from the last.
	slices.SortStableFunc(r.Mutants, func(a, b *mutant) int { return strings.Compare(manifest.JSON(a.Object), manifest.JSON(b.Object)) })
	for _, m := range r.Mutants {
		for _, path := range ask(run.target, m).UnknownDefaults {
			manifest.Delete(m.Stored, path)
		}
	}
	var packed bytes.Buffer
	writer := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	must(writer.Write(must(json.Marshal(r))))
	if err := errors.Join(writer.Close(), os.WriteFile(recordPath(name), packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// fieldsOf returns a schema with nothing but the names, the types, the defaults, and which fields are required.
func fieldsOf(s *shape.Schema) object {
	bare := object{}
	set := func(key string, value any, isSet bool) {
		if isSet {
			bare[key] = value
		}
	}
	properties := object{}
	for name, property := range s.Properties {
		properties[name] = fieldsOf(&property)
	}
	set("type", s.Type, s.Type != "")
	set("properties", properties, len(properties) > 0)
	set("required", shape.Constraints(s).Required, len(shape.Constraints(s).Required) > 0)
	set("default", s.Default.Object, s.Default.Object != nil)
	set("nullable", true, s.Nullable)
	set("x-kubernetes-int-or-string", true, s.XIntOrString)
	set("x-kubernetes-preserve-unknown-fields", true, s.XPreserveUnknownFields)
	if s.Items != nil {
		bare["items"] = fieldsOf(s.Items)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
		bare["additionalProperties"] = fieldsOf(s.AdditionalProperties.Structural)
	}
	return bare
}
