//go:build conformance

package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// mutant is an original with one or two changes.
type mutant struct {
	*original
	value map[string]any
	text  string
}

// site is the place that a mutation changes.
type site struct {
	*rand.Rand
	root               map[string]any
	path               manifest.Path
	value              any
	schema, rootSchema *shape.Schema
}

func newSite(random *rand.Rand, root map[string]any, rootSchema *shape.Schema, path manifest.Path) site {
	value, _ := manifest.Get(root, path)
	return site{random, root, path, value, shape.At(rootSchema, path), rootSchema}
}

func (s site) parent() site { return newSite(s.Rand, s.root, s.rootSchema, s.path.Parent()) }

// A mutation may find nothing to change at a site, and the mutant is then dropped.
var mutations = map[string]func(site){
	"drop":           drop,
	"retype":         func(s site) { s.set(pick(s.Rand, otherTypes)) },
	"misspell key":   misspellKey,
	"misspell value": misspellValue,
	"duplicate item": duplicateItem,
	"reach a bound":  reachBound,
	"replace":        replace,
	"add":            addField,
	"add beside":     func(s site) { addField(s.parent()) },
}

var (
	otherTypes = []any{
		nil, "", "text", "3", "true", int64(0), int64(7), 1.5, true, false, []any{},
		[]any{"text"}, []any{nil}, map[string]any{}, map[string]any{"key": "text"},
	}
	texts = []string{
		"", " ", "plain", "Capital", "two words", "under_score", "-dash", "dot.ted", "été",
		"a/b", "a/b/c", "*", "0", "9", "-1", "50%", "150%", "30s", "-5m", "1h30",
		"1.34.1", "v1.34", "v1.33.4", "v1.34.1+build", "10.0.0.0/8", "10.0.0.0/33",
		"fd00::1", "[3-1]", "2030-01-01T00:00:00Z", "2030-01-01",
		"{{ .random }}", "{{ .missing }}", "{{", "/spec/template/spec/size",
		"/metadata/name", "https://example.com", "node.cluster.x-k8s.io/uninitialized",
	}
	numbers = []int64{-1, 0, 1, 2, 4, 29, 100, 65536, math.MaxInt32, math.MaxInt32 + 1}
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func (s site) set(value any) { manifest.Set(s.root, s.path, runtime.DeepCopyJSONValue(value)) }

func drop(s site) {
	if items := manifest.List(s.root, s.path.Parent()); items != nil {
		at := must(strconv.Atoi(s.path.Last()))
		s.parent().set(slices.Delete(items, at, at+1))
	} else {
		manifest.Delete(s.root, s.path)
	}
}

func (s site) misspell(word string) string {
	letters := []rune(word + "s")
	at := s.IntN(len(letters))
	return pick(s.Rand, []string{word + "s", strings.ToLower(word), strings.ToUpper(word), string(slices.Delete(letters, at, at+1))})
}

func misspellKey(s site) {
	if parent := manifest.Map(s.root, s.path.Parent()); parent != nil {
		delete(parent, s.path.Last())
		parent[s.misspell(s.path.Last())] = s.value
	}
}

func misspellValue(s site) {
	if word, ok := s.value.(string); ok {
		s.set(s.misspell(word))
	}
}

func duplicateItem(s site) {
	if items, _ := s.value.([]any); len(items) > 0 {
		s.set(append(items, pick(s.Rand, items)))
	}
}

// reachBound goes to each side of a limit, since the last value allowed is where a false error would be.
func reachBound(s site) {
	limits, past := shape.Constraints(s.schema), s.Int64N(2)
	switch value := s.value.(type) {
	case string:
		length := pick(s.Rand, []int64{63, 253})
		if limits.MaxLength != nil && s.IntN(2) == 0 {
			length = *limits.MaxLength
		}
		s.set(value + strings.Repeat("a", max(0, int(length+past)-len(value))))
	case int64:
		if limits.Maximum != nil && s.IntN(2) == 0 {
			s.set(int64(*limits.Maximum) + past)
		} else if limits.Minimum != nil {
			s.set(int64(*limits.Minimum) - past)
		}
	case []any:
		const affordable = 200
		if limits.MaxItems != nil && *limits.MaxItems <= affordable && len(value) > 0 {
			for int64(len(value)) < *limits.MaxItems+past {
				value = append(value, s.distinct(value[0], len(value)))
			}
			s.set(value)
		}
	}
}

// distinct returns an item with keys of its own, so that only the list's length is at fault.
func (s site) distinct(item any, n int) any {
	item = runtime.DeepCopyJSONValue(item)
	if fields, ok := item.(map[string]any); ok && len(s.schema.XListMapKeys) > 0 {
		key := s.schema.XListMapKeys[0]
		fields[key] = fmt.Sprint(fields[key], n)
	}
	return item
}

func replace(s site) {
	if choices := shape.Enum(s.schema); len(choices) > 0 {
		s.set(pick(s.Rand, choices))
		return
	}
	switch value := s.value.(type) {
	case string:
		s.set(pick(s.Rand, texts))
	case int64:
		s.set(pick(s.Rand, numbers))
	case bool:
		s.set(!value)
	}
}

// addField reaches the fields that no fixture has.
func addField(s site) {
	fields, _ := s.value.(map[string]any)
	if names := shape.FieldNames(s.schema); fields != nil && len(names) > 0 {
		if s.path.Equal(manifest.P("metadata")) { // the others are the server's, and kubectl strips some of them
			names = []string{"annotations", "finalizers", "generateName", "labels", "namespace", "ownerReferences"}
		}
		name := pick(s.Rand, names)
		if _, written := fields[name]; written {
			return
		}
		sampler := shape.Sampler{
			Text: pick(s.Rand, []string{"plain", pick(s.Rand, texts)}), Number: pick(s.Rand, numbers), Bool: s.IntN(2) == 0,
			Optional: s.IntN(2) == 0,
		}
		fields[name] = sampler.Sample(shape.At(s.schema, manifest.Path{name}))
	}
}

// sites leaves out apiVersion and kind, which choose the request's address.
func sites(value map[string]any) (paths []manifest.Path) {
	manifest.Walk(value, nil, func(path manifest.Path, _ any) {
		if len(path) > 1 || len(path) == 1 && path[0] != "apiVersion" && path[0] != "kind" {
			paths = append(paths, slices.Clone(path))
		}
	})
	slices.SortFunc(paths, slices.Compare)
	return paths
}

var scalarLine = regexp.MustCompile(`(?m)^ +\w+: \w+\n`)

func (m *mutant) mutate(random *rand.Rand) {
	for range pick(random, []int{1, 1, 1, 2}) {
		paths := sites(m.value)
		if len(paths) == 0 {
			break
		}
		name, path := pick(random, manifest.Keys(mutations)), pick(random, paths)
		mutations[name](newSite(random, m.value, m.version.Described(), path))
	}
	m.text = string(must(yaml.Marshal(m.value)))
	if lines := scalarLine.FindAllStringIndex(m.text, -1); len(lines) > 0 && random.IntN(100) == 0 {
		line := pick(random, lines)
		m.text = m.text[:line[1]] + m.text[line[0]:]
	}
}

// mutants returns different mutants. An original gets a share that grows with its size.
func mutants(originals []*original, count int, seed uint64) (all []*mutant) {
	random, seen := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
	var weighted []*original
	for _, o := range originals {
		weighted, seen[o.text] = append(weighted, slices.Repeat([]*original{o}, len(sites(o.value)))...), true
	}
	for len(all) < count {
		m := &mutant{original: pick(random, weighted)}
		m.value = runtime.DeepCopyJSON(m.original.value)
		if m.mutate(random); !seen[m.text] {
			all, seen[m.text] = append(all, m), true
		}
	}
	return all
}
