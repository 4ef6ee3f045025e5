package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const dataSecretName = "dataSecretName"

// lacksBootstrap reports whether a fault is that a Machine, or a template for one, has no bootstrap source.
func (f *facts) lacksBootstrap(fault admission.Fault) bool {
	spec := model.MachineSpec(f.object)
	return spec != nil && fault.Path.Equal(spec.Child("bootstrap")) && fault.IsAbsence() && f.has(spec)
}

func explainNoBootstrap(p *pass, r refusal) {
	machine, bootstrap := p.object, r.Path
	i := p.report(p.atKey(bootstrap), "%s %q has no bootstrap source: add dataSecretName or a bootstrap ref", machine.Kind, machine.Name)
	// The keys may be there with nothing after them.
	setSecret := func(name string) edit {
		if p.hasKey(bootstrap.Child(dataSecretName)) {
			return replace(machine, bootstrap.Child(dataSecretName), name)
		}
		return insert(machine, bootstrap, manifest.Field{Key: dataSecretName, Value: name})
	}
	setRef := func(ref manifest.Fields) edit {
		if p.hasKey(bootstrap.Child("configRef")) {
			return insert(machine, bootstrap.Child("configRef"), ref...)
		}
		return insert(machine, bootstrap, manifest.Field{Key: "configRef", Value: ref})
	}
	pool := p.managedPool()
	managed := pool.isManaged && pool.readsBootstrap == nil
	if managed {
		i.adding(`; a managed pool needs no bootstrap data, and says so with dataSecretName: ""`).
			fix(risk(pool.isSeen), `Add dataSecretName: ""`, setSecret(""))
	} else if pool.isManaged {
		i.adding("; a managed pool with %s does read bootstrap data", pool.readsBootstrap.Last())
	}
	takesTemplate := machine.Is("MachineSet") || machine.Is("MachineDeployment")
	existing := refsToExisting(p, takesTemplate, setRef)
	if existing == nil {
		existing = []fix{refToNew(p, takesTemplate, machine.Name, setRef)}
	}
	i.fixes = append(i.fixes, existing...)
	if secret := machine.Name + "-bootstrap"; !managed {
		i.fix(unsafe, "Add dataSecretName: "+secret, setSecret(secret))
	}
}

// poolFacts say whether the cloud bootstraps the nodes of a MachinePool.
type poolFacts struct {
	isManaged bool
	// readsBootstrap is the field of the infrastructure pool for which it needs bootstrap data all the same.
	readsBootstrap manifest.Path
	// isSeen is false where the infrastructure pool may have such a field, and is not in the workspace.
	isSeen bool
}

func (f *facts) managedPool() poolFacts {
	at := slices.IndexFunc(f.Refs(f.object), func(ref model.Ref) bool { return ref.Role == model.InfraMachinePool })
	if at < 0 {
		return poolFacts{}
	}
	ref := f.Refs(f.object)[at]
	for _, kind := range f.known(ref.Group, ref.Kind) {
		if kind.ManagedPool == nil || kind.ManagedPool.Unless == nil {
			continue
		}
		pool := f.Resolve(f.object, ref.Referent).Object
		if pool == nil || !pool.IsWholeAt(manifest.P("spec")) {
			return poolFacts{isManaged: true}
		}
		return poolFacts{true, kind.ManagedPool.ReadsBootstrap(pool.Value), true}
	}
	isListed := slices.ContainsFunc(f.known(ref.Group, ref.Kind), func(kind *pack.Kind) bool { return kind.ManagedPool != nil })
	return poolFacts{isManaged: isListed || strings.Contains(ref.Kind, "Managed"), isSeen: true}
}

// workerWithoutBootstrap returns the worker class, if the fault is that it has no bootstrap template or has a dataSecretName.
func (f *facts) workerWithoutBootstrap(fault admission.Fault) *model.Worker {
	if !f.object.Is("ClusterClass") {
		return nil
	}
	for _, worker := range f.class().Workers {
		bootstrap, ref := f.view.Path(worker.Hub().Child("bootstrap")), f.view.Path(worker.Hub().Dot("bootstrap.templateRef"))
		if fault.Path.Equal(bootstrap.Child(dataSecretName)) || fault.IsAbsence() && (fault.Path.Equal(bootstrap) || fault.Path.Equal(ref)) {
			return &worker
		}
	}
	return nil
}

func explainNoClassBootstrap(p *pass, r refusal) {
	worker := r.worker
	secret := p.view.Path(worker.Hub().Child("bootstrap")).Child(dataSecretName)
	ref := p.view.Path(worker.Hub().Dot("bootstrap.templateRef"))
	if p.has(ref) {
		p.report(p.atKey(r.Path), "a ClusterClass cannot take dataSecretName; the bootstrap template is enough").offerRemoval(safe, secret)
		return
	}
	i := p.report(p.atKey(r.Path), "%s class %q needs a bootstrap template", worker.TopologyPart.Kind(), worker.Name)
	if worker.TopologyPart == model.PoolPart {
		i.adding(", even for a managed pool")
	}
	i.adding(": a ClusterClass cannot take dataSecretName")
	setRef := func(fields manifest.Fields) edit {
		if r.Path.Equal(secret) {
			return exchange(p.object, secret, ref, fields)
		}
		return insert(p.object, ref, fields...)
	}
	existing, fresh := refsToExisting(p, true, setRef), refToNew(p, true, strings.ToLower(p.object.Name+"-"+worker.Name), setRef)
	if worker.TopologyPart == model.PoolPart { // another worker's template would bring its commands along
		i.fixes = append([]fix{fresh}, existing...)
	} else {
		i.fixes = append(i.fixes, append(existing, fresh)...)
	}
}

// newReference returns a reference in the form that the object's kind and version take.
func newReference(f *facts, apiVersion, kind, name string) manifest.Fields {
	group := manifest.Field{Key: "apiVersion", Value: apiVersion}
	if !f.view.Old && !f.object.Is("ClusterClass") {
		name, _ := manifest.SplitAPIVersion(apiVersion)
		group = manifest.Field{Key: "apiGroup", Value: name}
	}
	return manifest.Fields{group, {Key: "kind", Value: kind}, {Key: "name", Value: name}}
}

// refsToExisting offers a reference to each of the nearest bootstrap templates, or configs that have no owner yet.
func refsToExisting(p *pass, template bool, setRef func(manifest.Fields) edit) (fixes []fix) {
	const mostOffered = 5
	for _, candidate := range p.Candidates(p.object, model.RefField{Role: model.Bootstrap, Template: template}) {
		if len(fixes) == mostOffered {
			break
		}
		title := fmt.Sprintf("Add a bootstrap ref to %s %q", candidate.Kind, candidate.Name)
		isOffered := slices.ContainsFunc(fixes, func(offered fix) bool { return offered.title == title })
		if !isOffered && (template || p.Referrers(candidate, "Machine") == nil && p.Referrers(candidate, "MachinePool") == nil) {
			ref := newReference(p.facts, candidate.APIVersion, candidate.Kind, candidate.Name)
			fixes = append(fixes, fix{unsafe, title, []edit{setRef(ref)}})
		}
	}
	return fixes
}

// refToNew offers a reference to the smallest kubeadm config, or template, that a cluster accepts, under a name that is free.
func refToNew(p *pass, template bool, name string, setRef func(manifest.Fields) edit) fix {
	kind, version, spec := "KubeadmConfig", model.V1Beta2, any(manifest.Fields{{Key: "format", Value: "cloud-config"}})
	if p.view.Old {
		version, spec = model.V1Beta1, manifest.Fields{}
	}
	if template {
		kind, spec = "KubeadmConfigTemplate", manifest.Nest(manifest.P("template.spec"), spec)
	}
	stem := cmp.Or(name, "bootstrap")
	config := build.Referent{Group: model.BootstrapGroup, Kind: kind, Name: stem}
	for n := 2; len(p.Resolve(p.object, config).Candidates) > 0; n++ {
		config.Name = fmt.Sprint(stem, "-", n)
	}
	metadata := manifest.Fields{{Key: "name", Value: config.Name}}
	if p.object.Namespace != "" {
		metadata = append(metadata, manifest.Field{Key: "namespace", Value: p.object.Namespace})
	}
	apiVersion := model.BootstrapGroup + "/" + version
	document := manifest.Fields{
		{Key: "apiVersion", Value: apiVersion}, {Key: "kind", Value: kind}, {Key: "metadata", Value: metadata}, {Key: "spec", Value: spec},
	}
	edits := []edit{setRef(newReference(p.facts, apiVersion, kind, config.Name)), addDocument(p.object, document)}
	return fix{unsafe, fmt.Sprintf("Add a bootstrap ref to a new %s %q", kind, config.Name), edits}
}

// secretName returns the dataSecretName of a Machine or of a template for one, and its path. The path is nil if there is none.
func secretName(f *facts) (name string, path manifest.Path) {
	spec := model.MachineSpec(f.object)
	if spec == nil {
		return "", nil
	}
	path = spec.Child("bootstrap", dataSecretName)
	if name, isWritten := f.get(path).(string); isWritten && f.object.IsWholeAt(path.Parent()) {
		return name, path
	}
	return "", nil
}

func checkEmptySecretName(p *pass) {
	name, path := secretName(p.facts)
	if path == nil || name != "" || p.has(path.Parent().Child("configRef")) {
		return
	}
	if field := p.managedPool().readsBootstrap; field != nil {
		p.report(p.at(path), "a managed pool with %s reads its bootstrap Secret, so with an empty name it never gets nodes; "+
			"add a bootstrap ref", field.Last())
	}
	// A pool's controller writes the empty name on its own Machines.
	if !p.object.Is("MachinePool") && !p.has(manifest.Path{"metadata", "labels", clusterv1.MachinePoolNameLabel}) {
		p.report(p.at(path), "an empty dataSecretName suits only a managed pool; a Machine gets no bootstrap data from it, and never joins").
			offerValue(p.object.Name + "-bootstrap")
	}
}

func checkSecretName(p *pass) {
	name, path := secretName(p.facts)
	if name == "" || placeholder.IsWhollyUnknown(name) || validation.IsDNS1123Subdomain(name) == nil {
		return
	}
	i := p.report(p.at(path), "no Secret can be named %q: a name takes lower-case letters, digits, '-' and '.'", name)
	mended := strings.Trim(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)), "-.")
	if validation.IsDNS1123Subdomain(mended) == nil {
		i.offerValue(mended)
	}
}
