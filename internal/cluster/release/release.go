// Package release says how the older releases of Cluster API differ from the one that is linked. Their code cannot be linked beside
// it, so each difference is a row of one table, which `make conformance` holds to the real managers of each release.
//
// It calls nothing of Cluster API, and knows nothing of files.
package release

import (
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Release is a minor release whose behaviour is known, or a newer one. The zero value is the linked one.
type Release struct{ behind config.Release }

// Of returns a stated release, or the oldest known one for any before it.
func Of(stated config.Release) Release {
	return Release{config.NewestRelease - max(stated, config.OldestRelease)}
}

// WithoutV1Beta1 is the release that is due to drop both that API version and that contract, by Cluster API's book, in
// reference/versions.md at v1.14.
const WithoutV1Beta1 config.Release = 16

// DropsV1Beta1 reports whether the release is WithoutV1Beta1 or a later one.
func (r Release) DropsV1Beta1() bool { return r.minor() >= WithoutV1Beta1 }

// Reaches reports whether the release is a given one or a later one.
func (r Release) Reaches(minor config.Release) bool { return r.minor() >= minor }

func (r Release) minor() config.Release { return config.NewestRelease - r.behind }

func (r Release) String() string { return r.minor().String() }

// IsLinked reports whether the release is judged by the code that comes with capi-ls alone, as that code's own and newer ones are.
func (r Release) IsLinked() bool { return r.behind <= 0 }

// Version returns the patch release whose source and managers the table was compared with.
func (r Release) Version() string { return comparedWith[r.minor().Known()] }

// difference is one thing that holds in the releases before some release, and not in the linked one. One field besides before is set.
type difference struct {
	before config.Release

	lacks        Trait
	lacksGate    string
	lacksBuiltin string
	hasBuiltin   string
	// allows is a refusal of the linked webhooks that these releases do not make, and refuses is one that only they make.
	allows, refuses *rule
	// fills is a default that their mutating webhook writes.
	fills *filling
}

func (r Release) differences() iter.Seq[difference] {
	return func(yield func(difference) bool) {
		if r.IsLinked() {
			return
		}
		for _, row := range table() {
			if r.minor() < row.before && !yield(row) {
				return
			}
		}
	}
}

// Trait is something that the linked release does, and that the code which stands in for it must leave out for an older one.
type Trait int

// The traits.
const (
	// V1Beta2 is that API version. Without it nothing is converted, and generated objects are v1beta1.
	V1Beta2 Trait = iota + 1
	// UpgradePlans are the steps from one Kubernetes version to another that the topology controller works out.
	UpgradePlans
	// IdleWebhooks send no patch when their defaults change nothing. Others still fill in the zero values of Go's types.
	IdleWebhooks
	// OmittedTimestamps leave out an empty creationTimestamp. Without that, a mutating webhook has a patch for every object.
	OmittedTimestamps
	// RestoredRolloutAfter undoes a patch to a control plane's rollout.after.
	RestoredRolloutAfter
	// EmptyTemplates are those without spec.template.spec, from which an empty object is generated.
	EmptyTemplates
	// MaxInFlightInHealthCheck makes a worker's maxInFlight a health check by itself. Without it, that is part of the strategy.
	MaxInFlightInHealthCheck
	// PatchedMetadata shows a generated object's labels and annotations to patches, and keeps what they write there.
	PatchedMetadata
)

// Has reports whether the release has a trait.
func (r Release) Has(trait Trait) bool {
	for row := range r.differences() {
		if row.lacks == trait {
			return false
		}
	}
	return true
}

// APIVersion returns the version in which the release's controllers write Cluster API's own kinds, and the contract that they follow.
func (r Release) APIVersion() string {
	if r.Has(V1Beta2) {
		return model.V1Beta2
	}
	return model.V1Beta1
}

// KeptByPatching lists the parts of a patched template that reach the generated object.
func (r Release) KeptByPatching() []manifest.Path {
	if r.Has(PatchedMetadata) {
		return model.KeptByPatching
	}
	return []manifest.Path{contract.TemplateSpec}
}

// Gates returns some settings of feature gates, with those turned off that the release does not have.
func (r Release) Gates(settings map[string]bool) map[string]bool {
	gates := map[string]bool{}
	for row := range r.differences() {
		if row.lacksGate != "" {
			gates[row.lacksGate] = false
		}
	}
	for name, isOn := range settings {
		if _, isLacking := gates[name]; !isLacking {
			gates[name] = isOn
		}
	}
	return gates
}

// Builtins returns how the release's builtin variables differ from the linked one's.
func (r Release) Builtins() (changes model.BuiltinChanges) {
	for row := range r.differences() {
		if row.lacksBuiltin != "" {
			changes.Lacks = append(changes.Lacks, manifest.P(row.lacksBuiltin))
		} else if row.hasBuiltin != "" {
			changes.StillHas = append(changes.StillHas, manifest.P(row.hasBuiltin))
		}
	}
	return changes
}

// BuiltinHistory says when a builtin that the release does not have was removed or added, as the rest of a sentence about it.
// It returns "" for any other path.
func (r Release) BuiltinHistory(path manifest.Path) string {
	if len(path) == 0 || path[0] != model.Builtin {
		return ""
	}
	for _, row := range table() {
		switch holds := r.minor() < row.before; {
		case !holds && row.hasBuiltin != "" && path.Equal(manifest.P(row.hasBuiltin)):
			return "was removed in Cluster API " + row.before.String()
		case holds && row.lacksBuiltin != "" && path.Under(manifest.P(row.lacksBuiltin)):
			return "was added in Cluster API " + row.before.String() + ", and the management cluster runs " + r.String()
		}
	}
	return ""
}

// places gives patterns of paths by kind.
type places map[string][]string

// filling is a key that is set, where it is absent or empty, in each mapping at some places.
type filling struct {
	in    places
	key   string
	value func() any
}

// Fill writes into a v1beta1 object the defaults that only the release's mutating webhook gives.
func (r Release) Fill(kind string, object map[string]any) {
	for row := range r.differences() {
		if row.fills == nil {
			continue
		}
		for _, pattern := range row.fills.in[kind] {
			for _, path := range manifest.Expand(object, manifest.P(pattern)) {
				if fields := manifest.Map(object, path); fields != nil && (fields[row.fills.key] == nil || fields[row.fills.key] == "") {
					fields[row.fills.key] = row.fills.value()
				}
			}
		}
	}
}

// Rewrites reports whether the release has a mutating webhook for a kind for which the linked one has none.
func (r Release) Rewrites(kind string) bool {
	for row := range r.differences() {
		if row.fills != nil && row.fills.in[kind] != nil {
			return true
		}
	}
	return false
}

// Request is an object that a webhook is asked about.
type Request struct {
	Kind, Namespace string
	// Object is as the cluster would store it. Old is what it replaces, in the same version, or nil for a new one.
	Object, Old map[string]any
	// Class and OldClass are those of a Cluster as they were written, or nil.
	Class, OldClass map[string]any
}

// site is one field of a request.
type site struct {
	Request
	path manifest.Path
}

func (s site) text() string { return manifest.String(s.Object, s.path) }

// rule is a refusal at some places. Those of a rule that is allowed are in v1beta2, and those of any other in v1beta1.
type rule struct {
	at places
	// errorType narrows an allowed refusal, unless it is empty.
	// when is nil for a rule that holds wherever one of its places is written.
	errorType field.ErrorType
	when      func(site) bool
	// reason is the rest of a sentence about the field. With none, the field is one that an update may not change.
	reason string
}

// Allows reports whether the release lets pass what the linked webhook refuses at a field, which is at path in the request.
func (r Release) Allows(request Request, hub model.HubPath, path manifest.Path, errorType field.ErrorType) bool {
	isAt := func(pattern string) bool { return hub.Matches(model.Hub(pattern)) }
	for row := range r.differences() {
		allowed := row.allows
		if allowed != nil && cmp.Or(allowed.errorType, errorType) == errorType && slices.ContainsFunc(allowed.at[request.Kind], isAt) &&
			(allowed.when == nil || allowed.when(site{request, path})) {
			return true
		}
	}
	return false
}

// Refusal is one that the linked webhooks do not make.
type Refusal struct {
	Path manifest.Path
	// Reason is the rest of a sentence about the field. It is "" for a field that cannot be changed.
	Reason string
}

// Refusals returns what only the release's webhook has against a request.
func (r Release) Refusals(request Request) (found []Refusal) {
	view := model.ViewOf(request.Object)
	for row := range r.differences() {
		if row.refuses == nil {
			continue
		}
		for _, pattern := range row.refuses.at[request.Kind] {
			paths := []manifest.Path{manifest.P(pattern)}
			if !view.Old {
				paths[0] = model.View{Kind: request.Kind, Old: true}.Hub(paths[0]).InHub()
			}
			if row.refuses.reason != "" { // a change may be a removal, so there the field need not be written
				paths = manifest.Expand(request.Object, paths[0])
			}
			for _, path := range paths {
				if row.refuses.when == nil || row.refuses.when(site{request, path}) {
					found = append(found, Refusal{path, row.refuses.reason})
				}
			}
		}
	}
	slices.Reverse(found) // of several rows about one field, the oldest is the release's own
	return found
}
