package impact

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// role is an object's job in its part.
type role int

const (
	owner role = iota // the Cluster, the control plane, the deployment or the pool itself
	bootstrap
	infrastructure
	healthCheck
)

var (
	roles          = []role{owner, bootstrap, infrastructure, healthCheck}
	kindPath       = manifest.P("kind")
	apiVersionPath = manifest.P("apiVersion")
)

const (
	controlPlaneName = "control-plane"
	// unknownControlPlane is the kind of a control plane whose template is not known.
	unknownControlPlane = "ControlPlane"
)

// part is the Cluster itself, its control plane or a worker, as a management cluster would store it.
type part struct {
	// partKind is empty for a MachineSet, a Machine and a MachineHealthCheck that are written out.
	partKind model.TopologyPart
	name     string
	// workerClass is set for a worker of a topology.
	workerClass string
	// lacksReplicas marks a part whose author leaves its size to a default or to an autoscaler.
	lacksReplicas bool
	origin        origin
	objects       map[role]map[string]any
	// references holds what a written part names for each role, whether or not that is in the workspace.
	references map[role]reference
	// isV1Beta1 marks the objects whose author wrote that version.
	isV1Beta1 map[role]bool
	// unconvertedBootstrap is the spec of a generated KubeadmConfigTemplate in a release without v1beta2, as JSON.
	unconvertedBootstrap string
	// hasTopology marks the Cluster's own part if the Cluster has a topology.
	hasTopology bool
	// heldBy says what defers a worker's upgrade, as a clause.
	heldBy string
	gaps   []string
}

// origin is where a part's objects come from.
type origin int

const (
	writtenOut origin = iota
	// generated objects are a topology's, which replaces a template when it changes.
	generated
	// topologyEntry is the Cluster's own settings for the part, for when nothing can be generated.
	topologyEntry
)

type reference struct{ kind, name string }

func (r reference) String() string { return fmt.Sprintf("%s %q", r.kind, r.name) }

func newPart(kind model.TopologyPart, name string, from origin) *part {
	return &part{
		partKind: kind, name: name, origin: from,
		objects: map[role]map[string]any{}, references: map[role]reference{}, isV1Beta1: map[role]bool{},
	}
}

// partID matches a part before the change with itself after it.
type partID struct {
	partKind   model.TopologyPart
	kind, name string
}

func (p *part) id() partID {
	if p.partKind == "" {
		return partID{kind: p.kind(), name: p.name}
	}
	return partID{partKind: p.partKind, name: p.name}
}

func (p *part) kind() string {
	if kind := manifest.String(p.objects[owner], kindPath); kind != "" {
		return kind
	}
	return unknownControlPlane
}

// parts returns all that the Cluster has. Its error says why a topology's objects cannot be generated.
func (s *source) parts(hidden *credential.Set) ([]*part, error) {
	if !s.hasTopology() {
		return s.writtenParts(s.written()), nil
	}
	simulation := s.SimulateChange(s.cluster, s.existing)
	hidden.AddGenerated(simulation.Class, simulation.Result)
	if s.generated = simulation.Result; !simulation.IsChecked() {
		return nil, errors.New(simulation.Detail)
	}
	for _, event := range simulation.Events {
		if s.Fails(event) {
			return nil, fmt.Errorf("patch %q fails; `capi-ls check` says why", event.Patch.Name)
		}
	}
	own := s.writtenPart(s.cluster, simulation.Admission.Result)
	parts := append([]*part{own}, s.writtenParts(s.members)...)
	settings := manifest.Map(own.objects[owner], model.TopologyPath.InHub())
	manifest.Delete(own.objects[owner], model.TopologyPath.InHub()) // the generated objects show what it does
	byPart := map[*topology.Part]*part{simulation.Objects[0].Part: own}
	for _, object := range simulation.Objects {
		if byPart[object.Part] == nil {
			p := newPart(object.TopologyPart, object.Name, generated)
			if p.workerClass = object.Worker; object.TopologyPart == model.ControlPlanePart {
				p.name = controlPlaneName
			}
			parts, byPart[object.Part] = append(parts, p), p
		}
		s.addGenerated(byPart[object.Part], object, simulation.Class)
	}
	for _, event := range simulation.Events {
		if gap := gapOf(event); gap != "" {
			byPart[event.Object.Part].gaps = append(byPart[event.Object.Part].gaps, gap)
		}
	}
	markHeld(parts, settings)
	return parts, nil
}

func gapOf(event topology.Event) string {
	switch event.Kind {
	case topology.Uncertain, topology.PastLimit:
		return fmt.Sprintf("patch %q is not compared: %s", event.Patch.Name, event.Detail)
	case topology.MissingPath:
		return fmt.Sprintf("patch %q is not compared at %s, which only the provider's webhook adds", event.Patch.Name, event.Path.Pointer())
	}
	return ""
}

func (s *source) writtenParts(objects []*build.Object) (parts []*part) {
	for _, object := range objects {
		parts = append(parts, s.writtenPart(object, s.Admit(object).Result))
	}
	return parts
}

func (s *source) writtenPart(object *build.Object, admitted *admission.Result) *part {
	p := newPart(s.partKindOf(object), object.Name, writtenOut)
	if object == s.cluster {
		p.name, p.hasTopology = "", s.hasTopology()
	}
	s.put(p, owner, admitted, object.Value)
	for _, ref := range s.Refs(object) {
		r := roleOf(ref.Role)
		if r == owner || object.Is("Machine") {
			continue
		}
		p.references[r] = reference{ref.Kind, ref.Name}
		if target := s.Resolve(object.Unit, ref.Referent).Object; target != nil {
			s.put(p, r, s.Admit(target).Result, target.Value)
		}
	}
	return p
}

func (s *source) partKindOf(object *build.Object) model.TopologyPart {
	switch {
	case object == s.cluster:
		return model.ClusterPart
	case object.Is(model.DeploymentPart.Kind()):
		return model.DeploymentPart
	case object.Is(model.PoolPart.Kind()):
		return model.PoolPart
	case object.Is(object.Kind):
		return ""
	}
	return model.ControlPlanePart
}

func roleOf(r model.Role) role {
	switch r {
	case model.Bootstrap:
		return bootstrap
	case model.InfraCluster, model.InfraMachine, model.InfraMachinePool:
		return infrastructure
	}
	return owner
}

// generatedNames are random in a cluster, and an object that exists keeps its own.
var generatedNames = []string{
	"spec.template.spec.bootstrap.configRef.name", "spec.template.spec.infrastructureRef.name",
	"spec.machineTemplate.spec.infrastructureRef.name", "spec.machineTemplate.infrastructureRef.name",
}

func (s *source) addGenerated(p *part, object *topology.Object, class *analysis.Class) {
	if object.Empty {
		p.gaps = append(p.gaps, fmt.Sprintf("%s %q is not compared, since %s", object.Slot.Kind, object.Slot.Name, class.Gaps[object.Slot]))
		return
	}
	r, result := owner, s.AdmitGenerated(object, object.Value).Result
	if object.Slot != nil {
		r = roleOf(object.Slot.Role)
	} else if object.Kind() == "MachineHealthCheck" {
		r = healthCheck
	}
	if result != nil && len(result.Faults) > 0 && !object.External {
		p.gaps = append(p.gaps, fmt.Sprintf("the generated %s may be refused; `capi-ls check` says why", object.Kind()))
	}
	if object.Slot != nil && len(class.Blueprint.Templates[object.Slot].Unknown) > 0 {
		p.gaps = append(p.gaps, fmt.Sprintf("%s %q is compared only in part, since some of its fields are wrong or not known",
			object.Slot.Kind, object.Slot.Name))
	}
	s.put(p, r, result, object.Value)
	if result != nil && object.Kind() == "KubeadmConfigTemplate" && !s.Target.Release.Has(release.V1Beta2) {
		p.unconvertedBootstrap = manifest.JSON(manifest.Map(result.Stored.Value, contract.TemplateSpec))
	}
	for _, name := range generatedNames {
		manifest.Delete(p.objects[r], manifest.P(name))
	}
}

// put gives a part an object, with its defaults and without its name. Cluster API's own kinds are converted to v1beta2,
// so that a migration is no change. admitted is nil for an object without a schema.
func (s *source) put(p *part, r role, admitted *admission.Result, written map[string]any) {
	value := written
	p.isV1Beta1[r] = model.ViewOf(written).Old
	if r == owner {
		p.lacksReplicas = manifest.Map(written, manifest.P("spec"))["replicas"] == nil
	}
	if admitted != nil {
		value = admitted.Value
		// Decoding drops what it cannot place, so a change there would go unseen.
		for _, fault := range admitted.Faults {
			if fault.LosesData() && !fault.IsMissing() {
				p.gaps = append(p.gaps, fmt.Sprintf("%s of the %s is not compared; `capi-ls check` says why",
					fault.Path, manifest.String(value, kindPath)))
			}
		}
		group, _ := manifest.SplitAPIVersion(manifest.String(value, apiVersionPath))
		if hub := s.Builtin.Version(group+"/"+model.V1Beta2, manifest.String(value, kindPath)); hub != nil {
			if served, err := admitted.Served(hub); err == nil {
				value = served
			}
		}
	}
	value = runtime.DeepCopyJSON(value)
	manifest.Delete(value, manifest.P("metadata.name"))
	p.objects[r] = value
}
