package diagnostics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	bootstrapMissing      = "bootstrap-missing"
	bootstrapEmptySecret  = "bootstrap-empty-secret"
	bootstrapSecretName   = "bootstrap-secret-name"
	classBootstrapMissing = "class-bootstrap-missing"

	dataSecretName = "dataSecretName"
)

// explainBootstrap reports whether the fault is that a Machine, or a template for one, has no bootstrap source.
func (p *pass) explainBootstrap(fault admission.Fault) bool {
	spec := model.MachineSpec(p.Object)
	bootstrap := spec.Child("bootstrap")
	if spec == nil || !fault.Path.Equal(bootstrap) || absence(fault) == 0 || !manifest.Has(p.Value, spec) {
		return false
	}
	p.explained = append(p.explained, bootstrap)
	i := p.errorf(bootstrapMissing, p.key(bootstrap), "%s %q has no bootstrap source: add dataSecretName or a bootstrap ref", p.Kind, p.Name)
	// The keys may be there with nothing after them.
	set := func(key string, value any) [][]text.Edit {
		if _, present := manifest.Get(p.Value, bootstrap.Child(key)); !present {
			return [][]text.Edit{p.Insert(bootstrap, manifest.Fields{{Key: key, Value: value}})}
		} else if fields, ok := value.(manifest.Fields); ok {
			return [][]text.Edit{p.Insert(bootstrap.Child(key), fields)}
		}
		return [][]text.Edit{p.Replace(bootstrap.Child(key), value)}
	}
	managed := p.Is("MachinePool") && model.IsManagedPool(manifest.String(p.Value, spec.Dot("infrastructureRef.kind")))
	if managed {
		i.adding(`; a managed pool needs no bootstrap data, and says so with dataSecretName: ""`).fix(safe, `Add dataSecretName: ""`, set(dataSecretName, "")...)
	}
	field := model.RefField{Role: model.Bootstrap, Template: p.Is("MachineSet") || p.Is("MachineDeployment")}
	p.offerBootstrapRefs(i, field, p.Name, func(ref manifest.Fields) [][]text.Edit { return set("configRef", ref) })
	if secret := p.Name + "-bootstrap"; !managed {
		i.fix(unsafe, "Add dataSecretName: "+secret, set(dataSecretName, secret)...)
	}
	return true
}

// offerBootstrapRefs offers a reference to each fitting object, or to a new one if there is none.
func (p *pass) offerBootstrapRefs(i *issue, field model.RefField, name string, write func(manifest.Fields) [][]text.Edit) {
	const mostOffered = 5
	reference := func(apiVersion, kind, name string) manifest.Fields {
		group := manifest.Field{Key: "apiVersion", Value: apiVersion}
		if !p.view.Old && !p.Is("ClusterClass") {
			group = manifest.Field{Key: "apiGroup", Value: model.BootstrapGroup}
		}
		return manifest.Fields{group, {Key: "kind", Value: kind}, {Key: "name", Value: name}}
	}
	var offered []string
	for _, candidate := range model.Candidates(p.Snapshot, p.Object, field) {
		title := fmt.Sprintf("Add a bootstrap ref to %s %q", candidate.Kind, candidate.Name)
		if len(offered) < mostOffered && !slices.Contains(offered, title) && (field.Template || !p.isReferenced(candidate)) {
			offered = append(offered, title)
			i.fix(unsafe, title, write(reference(candidate.APIVersion, candidate.Kind, candidate.Name))...)
		}
	}
	if offered != nil && !p.Is("ClusterClass") {
		return
	}
	object := p.smallestBootstrap(field.Template, name)
	apiVersion, kind := manifest.String(object[0].Value, nil), manifest.String(object[1].Value, nil)
	name = manifest.String(object[2].Value.(manifest.Fields)[0].Value, nil)
	i.fix(unsafe, fmt.Sprintf("Add a bootstrap ref to a new %s %q", kind, name), append(write(reference(apiVersion, kind, name)), p.AddDocument(object))...)
}

// isReferenced reports whether a bootstrap config already has its one owner.
func (p *pass) isReferenced(config *workspace.Object) bool {
	return slices.ContainsFunc(slices.Concat(p.OfKind(workspace.CoreGroup, "Machine"), p.OfKind(workspace.CoreGroup, "MachinePool")), func(owner *workspace.Object) bool {
		return p.refersTo(owner, config)
	})
}

// smallestBootstrap returns the least kubeadm config, or template, that a cluster accepts, under a name that is free.
func (p *pass) smallestBootstrap(template bool, name string) manifest.Fields {
	kind, version, spec := "KubeadmConfig", model.V1Beta2, any(manifest.Fields{{Key: "format", Value: "cloud-config"}})
	if p.view.Old {
		version, spec = model.V1Beta1, manifest.Fields{}
	}
	if template {
		kind, spec = "KubeadmConfigTemplate", manifest.Nest(manifest.P("template.spec"), spec)
	}
	name = cmp.Or(name, "bootstrap")
	for base, n := name, 2; len(p.Resolve(p.File, workspace.Target{Group: model.BootstrapGroup, Kind: kind, Name: name}).Candidates) > 0; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	metadata := manifest.Fields{{Key: "name", Value: name}}
	if p.Namespace != "" {
		metadata = append(metadata, manifest.Field{Key: "namespace", Value: p.Namespace})
	}
	return manifest.Fields{
		{Key: "apiVersion", Value: model.BootstrapGroup + "/" + version}, {Key: "kind", Value: kind},
		{Key: "metadata", Value: metadata}, {Key: "spec", Value: spec},
	}
}

// explainClassBootstrap reports whether the fault is that a worker class has no bootstrap template.
func (p *pass) explainClassBootstrap(fault admission.Fault) bool {
	if !p.Is("ClusterClass") {
		return false
	}
	for _, worker := range p.class().Workers {
		bootstrap, ref := p.view.Path(worker.Path.Child("bootstrap")), p.view.Path(worker.Path.Dot("bootstrap.templateRef"))
		secret := bootstrap.Child(dataSecretName)
		if !fault.Path.Equal(secret) && (absence(fault) == 0 || !fault.Path.Equal(bootstrap) && !fault.Path.Equal(ref)) {
			continue
		}
		p.explained = append(p.explained, bootstrap)
		i := p.errorf(classBootstrapMissing, p.key(fault.Path), "%s class %q needs a bootstrap template", worker.Holder.Kind(), worker.Name)
		if worker.Holder == model.PoolHolder {
			i.adding(", even for a managed pool")
		}
		i.adding(": a ClusterClass cannot take dataSecretName")
		write := func(fields manifest.Fields) [][]text.Edit { return [][]text.Edit{p.Insert(ref, fields)} }
		if manifest.Has(p.Value, ref) {
			i.message = "a ClusterClass cannot take dataSecretName; the bootstrap template is enough"
			i.remove(safe, secret)
			return true
		} else if fault.Path.Equal(secret) {
			write = func(fields manifest.Fields) [][]text.Edit { return p.exchange(secret, ref, fields) }
		}
		p.offerBootstrapRefs(i, model.RefField{Role: model.Bootstrap, Template: true}, strings.ToLower(p.Name+"-"+worker.Name), write)
		if last := len(i.fixes) - 1; last > 0 && worker.Holder == model.PoolHolder { // another worker's template would bring its commands along
			i.fixes = append(i.fixes[last:], i.fixes[:last]...)
		}
		return true
	}
	return false
}

func checkDataSecretName(p *pass) {
	spec := model.MachineSpec(p.Object)
	path := spec.Child("bootstrap", dataSecretName)
	value, _ := manifest.Get(p.Value, path)
	name, written := value.(string)
	if spec == nil || !written || !p.isWhole(path.Parent()) {
		return
	}
	// A pool's controller writes the empty name on its own Machines.
	ofPool := p.Is("MachinePool") || manifest.Has(p.Value, manifest.Path{"metadata", "labels", workspace.CoreGroup + "/pool-name"})
	switch {
	case name == "" && !ofPool && !manifest.Has(p.Value, spec.Dot("bootstrap.configRef")):
		p.warnf(bootstrapEmptySecret, p.value(path), "an empty dataSecretName suits only a managed pool; a Machine gets no bootstrap data from it, and never joins").
			changeTo(p.Name + "-bootstrap")
	case name != "" && !placeholder.IsWhollyUnknown(name) && validation.IsDNS1123Subdomain(name) != nil:
		i := p.warnf(bootstrapSecretName, p.value(path), "no Secret can be named %q: a name takes lower-case letters, digits, '-' and '.'", name)
		if mended := strings.Trim(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)), "-."); validation.IsDNS1123Subdomain(mended) == nil {
			i.changeTo(mended)
		}
	}
}
