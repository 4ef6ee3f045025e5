package analysis

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Reader is an analysis that records each question that it is asked, with a digest of the answer. A result that was computed
// through a Reader alone is still right in any snapshot that gives the same answers. It is for one goroutine.
type Reader struct {
	analysis *Analysis
	*inputs
}

// inputs is what a result was computed from.
type inputs struct {
	reads []read
	// pinned are the objects whose text the result depends on, and not only their value.
	pinned []*build.Object
}

// read is one question about an object. The question holds no object itself, so that it keeps no old snapshot alive.
type read struct {
	about    build.ID
	assumed  assumption
	question func(a *Analysis, about *build.Object) digest.Sum
	answer   digest.Sum
}

// Reader returns a reader whose record starts with one object.
func (a *Analysis) Reader(object *build.Object) *Reader {
	r := &Reader{a, &inputs{}}
	r.record(object, (*Analysis).content)
	return r
}

func (r *Reader) record(about *build.Object, question func(*Analysis, *build.Object) digest.Sum) {
	r.reads = append(r.reads, read{about.ID(), r.analysis.assumed, question, question(r.analysis, about)})
}

// whether records a question whose answer is yes or no, and returns the answer.
func (r *Reader) whether(about *build.Object, holds func(*Analysis, *build.Object) bool) bool {
	r.record(about, func(a *Analysis, about *build.Object) digest.Sum {
		var b digest.Builder
		b.Bool(holds(a, about))
		return b.Sum()
	})
	return holds(r.analysis, about)
}

// holdIn reports whether an analysis gives the same answers.
func (in *inputs) holdIn(a *Analysis) bool {
	changed := func(r read) bool {
		about := a.Object(r.about)
		return about == nil || r.question(a.assuming(r.assumed), about) != r.answer
	}
	moved := func(object *build.Object) bool { return a.Object(object.ID()) != object }
	return !slices.ContainsFunc(in.pinned, moved) && !slices.ContainsFunc(in.reads, changed)
}

// Pin records that the result depends on the text of an object: on its place, its layout or its comments.
func (r *Reader) Pin(object *build.Object) {
	if !slices.Contains(r.pinned, object) {
		r.pinned = append(r.pinned, object)
	}
}

// Catalog returns the target's CRDs. They are not recorded, since results are kept apart for each target.
func (r *Reader) Catalog() *schema.Catalog { return r.analysis.Target.Catalog }

// Target returns the management cluster, which is not recorded either.
func (r *Reader) Target() target.Target { return r.analysis.Target }

// ProviderVerdict is Analysis.ProviderVerdict. cluster must find the Cluster through the reader.
func (r *Reader) ProviderVerdict(admitted Admission, cluster func() *build.Object) PackVerdict {
	return r.analysis.ProviderVerdict(admitted, cluster)
}

// AdmitCopy is Analysis.AdmitCopy.
func (r *Reader) AdmitCopy(template Admission) Admission { return r.analysis.AdmitCopy(template) }

// PolicyVerdict is Analysis.PolicyVerdict for a new object.
func (r *Reader) PolicyVerdict(admitted Admission) PolicyVerdict {
	return r.analysis.PolicyVerdict(admitted, nil)
}

// Schema is Analysis.Schema.
func (r *Reader) Schema(object *build.Object) *schema.Version { return r.analysis.Schema(object) }

// Refs is Analysis.Refs.
func (r *Reader) Refs(object *build.Object) []model.Ref { return r.analysis.Refs(object) }

// Probes is Analysis.Probes.
func (r *Reader) Probes(class *Class) []Probe { return r.analysis.Probes(class) }

// EmptyProbe is Analysis.EmptyProbe.
func (r *Reader) EmptyProbe(class *Class) *Probe { return r.analysis.EmptyProbe(class) }

// AdmitGenerated is Analysis.AdmitGenerated.
func (r *Reader) AdmitGenerated(object *topology.Object, value map[string]any) Admission {
	return r.analysis.AdmitGenerated(object, value)
}

// Resolve finds the object that a reference in another names. A lookup that finds nothing is recorded too.
func (r *Reader) Resolve(from *build.Object, wanted build.Referent) build.Resolution {
	r.record(from, func(a *Analysis, from *build.Object) digest.Sum {
		return resolutionDigest(a.Resolve(from.Unit, wanted))
	})
	return r.analysis.Resolve(from.Unit, wanted)
}

// Class is Analysis.Class.
func (r *Reader) Class(object *build.Object) *Class {
	r.record(object, func(a *Analysis, class *build.Object) digest.Sum { return a.Class(class).digest })
	return r.analysis.Class(object)
}

// ClassOf is Analysis.ClassOf.
func (r *Reader) ClassOf(cluster *build.Object) *Class {
	r.recordClassOf(cluster)
	return r.analysis.ClassOf(cluster)
}

// Admit is Analysis.Admit.
func (r *Reader) Admit(object *build.Object) Admission {
	r.record(object, (*Analysis).content)
	r.recordClassOf(object)
	return r.analysis.Admit(object)
}

// Simulate is Analysis.Simulate.
func (r *Reader) Simulate(cluster *build.Object) *Simulation {
	r.record(cluster, (*Analysis).content)
	r.recordClassOf(cluster)
	return r.analysis.Simulate(cluster)
}

func (r *Reader) recordClassOf(object *build.Object) {
	if !object.Is("Cluster") {
		return
	}
	r.record(object, func(a *Analysis, cluster *build.Object) digest.Sum {
		resolved := a.ResolveClass(cluster)
		if resolved.Object != nil {
			return a.Class(resolved.Object).digest
		}
		return resolutionDigest(resolved)
	})
}

// OfKind returns the whole objects of a kind. The result then depends on every one of them, so this is for rare cases.
func (r *Reader) OfKind(from *build.Object, group, kind string) []*build.Object {
	r.record(from, func(a *Analysis, _ *build.Object) digest.Sum { return a.sharedListDigest(a.OfKind(group, kind)) })
	return r.analysis.OfKind(group, kind)
}

// InNamespaceOf returns the whole objects of a kind that may be in the namespace of another object.
func (r *Reader) InNamespaceOf(from *build.Object, group, kind string) []*build.Object {
	r.record(from, func(a *Analysis, from *build.Object) digest.Sum {
		return a.sharedListDigest(a.InNamespace(group, kind, from.Namespace))
	})
	return r.analysis.InNamespace(group, kind, from.Namespace)
}

// Candidates returns the objects that a field of an object could refer to, nearest first.
func (r *Reader) Candidates(from *build.Object, field model.RefField) []*build.Object {
	r.record(from, func(a *Analysis, _ *build.Object) digest.Sum { return a.sharedListDigest(a.withRole(field)) })
	return model.Candidates(r.analysis.withRole(field), from, field)
}

// Referrers is Analysis.Referrers.
func (r *Reader) Referrers(object *build.Object, kind string) []*build.Object {
	r.record(object, func(a *Analysis, object *build.Object) digest.Sum { return objectsDigest(a.Referrers(object, kind)) })
	return r.analysis.Referrers(object, kind)
}

// Members is Analysis.Members.
func (r *Reader) Members(cluster *build.Object) []*build.Object {
	r.record(cluster, func(a *Analysis, cluster *build.Object) digest.Sum { return objectsDigest(a.Members(cluster)) })
	return r.analysis.Members(cluster)
}

// Supplier is Analysis.Supplier.
func (r *Reader) Supplier(template *build.Object, path manifest.Path) (*build.Object, *model.Operation) {
	path = slices.Clone(path)
	r.record(template, func(a *Analysis, template *build.Object) digest.Sum {
		class, operation := a.Supplier(template, path)
		if class == nil {
			return digest.Sum{}
		}
		var b digest.Builder
		b.Add(objectsDigest([]*build.Object{class}))
		b.Strings(operation.Path...)
		return b.Sum()
	})
	return r.analysis.Supplier(template, path)
}

// IsLeftToPatch is Analysis.IsLeftToPatch.
func (r *Reader) IsLeftToPatch(template *build.Object, missing manifest.Path) bool {
	r.Supplier(template, missing)
	return r.analysis.IsLeftToPatch(template, missing)
}

func objectsDigest(objects []*build.Object) digest.Sum {
	var b digest.Builder
	for _, object := range objects {
		b.Add(digest.Sum(object.ID()))
		b.Add(object.Digest())
	}
	return b.Sum()
}

func resolutionDigest(resolved build.Resolution) digest.Sum {
	if resolved.Missing {
		return digest.Sum{}
	}
	return objectsDigest(resolved.Candidates)
}

// listKey names a list that an index holds, and that many objects may ask for, by its memory.
type listKey struct {
	first  **build.Object
	length int
}

// sharedListDigest is objectsDigest for a list of the snapshot's indexes. It reads each list once.
func (a *Analysis) sharedListDigest(objects []*build.Object) digest.Sum {
	if len(objects) == 0 {
		return digest.Sum{}
	}
	return a.listDigests.get(listKey{&objects[0], len(objects)}, func() digest.Sum { return objectsDigest(objects) })
}
