package references

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

var bootstrapMissing = &rule.Rule{
	ID:       "bootstrap-missing",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.NoBootstrap, explainNoBootstrap)},
	Doc: rule.Doc{
		Summary: "A Machine, MachineSet, MachineDeployment or MachinePool has neither `dataSecretName` nor a bootstrap ref.",
		Details: "The object is refused. A managed pool, whose nodes the cloud bootstraps, says so with `dataSecretName: \"\"`.",
		Example: `
 kind: MachinePool
 spec:
   template:
     spec:
-      bootstrap: {}
+      bootstrap: {dataSecretName: batch-bootstrap}
`,
	},
}

func explainNoBootstrap(p *rule.Pass, r subject.Refusal) {
	machine, bootstrap := p.Object, r.Path
	i := p.Report(p.AtKey(bootstrap), "%s %q has no bootstrap source: add dataSecretName or a bootstrap ref", machine.Kind, machine.Name)
	// The keys may be there with nothing after them.
	setSecret := func(name string) rule.Edit {
		if p.HasKey(bootstrap.Child(subject.DataSecretName)) {
			return rule.Replace(machine, bootstrap.Child(subject.DataSecretName), name)
		}
		return rule.Insert(machine, bootstrap, manifest.Field{Key: subject.DataSecretName, Value: name})
	}
	setRef := func(ref manifest.Fields) rule.Edit {
		if p.HasKey(bootstrap.Child("configRef")) {
			return rule.Insert(machine, bootstrap.Child("configRef"), ref...)
		}
		return rule.Insert(machine, bootstrap, manifest.Field{Key: "configRef", Value: ref})
	}
	pool := managedPool(p)
	managed := pool.isManaged && pool.readsBootstrap == nil
	if managed {
		i.Adding(`; a managed pool needs no bootstrap data, and says so with dataSecretName: ""`).
			Fix(rule.Risk(pool.isCertain), `Add dataSecretName: ""`, setSecret(""))
	} else if pool.isManaged {
		i.Adding("; a managed pool with %s does read bootstrap data", pool.readsBootstrap.Last())
	}
	takesTemplate := machine.Is("MachineSet") || machine.Is("MachineDeployment")
	existing := refsToExisting(p, takesTemplate, setRef)
	if existing == nil {
		existing = []rule.Offer{refToNew(p, takesTemplate, machine.Name, setRef)}
	}
	i.Offers = append(i.Offers, existing...)
	if secret := machine.Name + "-bootstrap"; !managed {
		i.Fix(rule.Unsafe, "Add dataSecretName: "+secret, setSecret(secret))
	}
}

// poolFacts say whether the cloud bootstraps the nodes of a MachinePool.
type poolFacts struct {
	isManaged bool
	// readsBootstrap is the field of the infrastructure pool for which it needs bootstrap data all the same.
	readsBootstrap manifest.Path
	// isCertain is false where only the kind's name says so, or where the infrastructure pool may have such a field and is not at hand.
	isCertain bool
}

func managedPool(p *rule.Pass) poolFacts {
	at := slices.IndexFunc(p.Refs(p.Object), func(ref model.Ref) bool { return ref.Role == model.InfraMachinePool })
	if at < 0 {
		return poolFacts{}
	}
	ref := p.Refs(p.Object)[at]
	for _, kind := range p.KnownKinds(ref.Group, ref.Kind) {
		if kind.ManagedPool == nil || kind.ManagedPool.Unless == nil {
			continue
		}
		pool := p.Resolve(p.Object, ref.Referent).Object
		if pool == nil || !pool.IsWholeAt(manifest.P("spec")) {
			return poolFacts{isManaged: true}
		}
		return poolFacts{true, kind.ManagedPool.ReadsBootstrap(pool.Value), true}
	}
	isListed := slices.ContainsFunc(p.KnownKinds(ref.Group, ref.Kind), func(kind *pack.Kind) bool { return kind.ManagedPool != nil })
	return poolFacts{isManaged: isListed || strings.Contains(ref.Kind, "Managed"), isCertain: isListed}
}

var classBootstrapMissing = &rule.Rule{
	ID:       "class-bootstrap-missing",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.NoClassBootstrap, explainNoClassBootstrap)},
	Doc: rule.Doc{
		Summary: "A worker class has no bootstrap template, or has `dataSecretName`.",
		Details: "The API server refuses the class. Even a managed pool needs a template there; the smallest is a " +
			"KubeadmConfigTemplate\n" +
			"with `format: cloud-config`.",
		Example: `
 kind: ClusterClass
 spec:
   workers:
     machinePools:
     - class: spot
       infrastructure:
         templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachinePoolTemplate, name: base}
       bootstrap:
-        dataSecretName: ""
+        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}
`,
	},
}

func explainNoClassBootstrap(p *rule.Pass, r subject.Refusal) {
	worker := r.Worker
	secret := p.View.Path(worker.Hub().Child("bootstrap")).Child(subject.DataSecretName)
	ref := p.View.Path(worker.Hub().Dot("bootstrap.templateRef"))
	if p.Has(ref) {
		p.Report(p.AtKey(r.Path), "a ClusterClass cannot take dataSecretName; the bootstrap template is enough").OfferRemoval(rule.Safe, secret)
		return
	}
	i := p.Report(p.AtKey(r.Path), "%s class %q needs a bootstrap template", worker.TopologyPart.Kind(), worker.Name)
	if worker.TopologyPart == model.PoolPart {
		i.Adding(", even for a managed pool")
	}
	i.Adding(": a ClusterClass cannot take dataSecretName")
	setRef := func(fields manifest.Fields) rule.Edit {
		if r.Path.Equal(secret) {
			return rule.Exchange(p.Object, secret, ref, fields)
		}
		return rule.Insert(p.Object, ref, fields...)
	}
	existing, fresh := refsToExisting(p, true, setRef), refToNew(p, true, strings.ToLower(p.Object.Name+"-"+worker.Name), setRef)
	if worker.TopologyPart == model.PoolPart { // another worker's template would bring its commands along
		i.Offers = append([]rule.Offer{fresh}, existing...)
	} else {
		i.Offers = append(i.Offers, append(existing, fresh)...)
	}
}

// refsToExisting offers a reference to each of the nearest bootstrap templates, or configs that have no owner yet.
func refsToExisting(p *rule.Pass, template bool, setRef func(manifest.Fields) rule.Edit) (fixes []rule.Offer) {
	const mostOffered = 5
	for _, candidate := range p.Candidates(p.Object, model.RefField{Role: model.Bootstrap, Template: template}) {
		if len(fixes) == mostOffered {
			break
		}
		title := fmt.Sprintf("Add a bootstrap ref to %s %q", candidate.Kind, candidate.Name)
		isOffered := slices.ContainsFunc(fixes, func(offered rule.Offer) bool { return offered.Title == title })
		if !isOffered && (template || p.Referrers(candidate, "Machine") == nil && p.Referrers(candidate, "MachinePool") == nil) {
			ref := subject.NewReference(p, candidate.APIVersion, candidate.Kind, candidate.Name)
			fixes = append(fixes, rule.Offer{Risk: rule.Unsafe, Title: title, Edits: []rule.Edit{setRef(ref)}})
		}
	}
	return fixes
}

// refToNew offers a reference to the smallest kubeadm config, or template, that a cluster accepts, under a name that is free.
func refToNew(p *rule.Pass, template bool, name string, setRef func(manifest.Fields) rule.Edit) rule.Offer {
	kind, version, spec := "KubeadmConfig", model.V1Beta2, any(manifest.Fields{{Key: "format", Value: "cloud-config"}})
	if p.View.Old {
		version, spec = model.V1Beta1, manifest.Fields{}
	}
	if template {
		kind, spec = "KubeadmConfigTemplate", manifest.Nest(manifest.P("template.spec"), spec)
	}
	stem := cmp.Or(name, "bootstrap")
	config := build.Referent{Group: model.BootstrapGroup, Kind: kind, Name: stem}
	for n := 2; len(p.Resolve(p.Object, config).Candidates) > 0; n++ {
		config.Name = fmt.Sprint(stem, "-", n)
	}
	metadata := manifest.Fields{{Key: "name", Value: config.Name}}
	if p.Object.Namespace != "" {
		metadata = append(metadata, manifest.Field{Key: "namespace", Value: p.Object.Namespace})
	}
	apiVersion := model.BootstrapGroup + "/" + version
	document := manifest.Fields{
		{Key: "apiVersion", Value: apiVersion}, {Key: "kind", Value: kind}, {Key: "metadata", Value: metadata}, {Key: "spec", Value: spec},
	}
	edits := []rule.Edit{setRef(subject.NewReference(p, apiVersion, kind, config.Name)), rule.AddDocument(p.Object, document)}
	return rule.Offer{Risk: rule.Unsafe, Title: fmt.Sprintf("Add a bootstrap ref to a new %s %q", kind, config.Name), Edits: edits}
}

// secretName returns the dataSecretName of a Machine or of a template for one, and its path. The path is nil if there is none.
func secretName(p *rule.Pass) (name string, path manifest.Path) {
	spec := model.MachineSpec(p.Object)
	if spec == nil {
		return "", nil
	}
	path = spec.Child("bootstrap", subject.DataSecretName)
	if name, isWritten := p.Get(path).(string); isWritten && p.Object.IsWholeAt(path.Parent()) {
		return name, path
	}
	return "", nil
}

var bootstrapEmptySecret = &rule.Rule{
	ID:       "bootstrap-empty-secret",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkEmptySecretName},
	Doc: rule.Doc{
		Summary: "A Machine, MachineSet or MachineDeployment has `dataSecretName: \"\"`, which suits only a pool.",
		Details: "The object is accepted. Its Machines get no bootstrap data, and never join.",
		Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
       bootstrap:
         configRef: null
-        dataSecretName: ""
+        dataSecretName: general-bootstrap
`,
	},
}

func checkEmptySecretName(p *rule.Pass) {
	name, path := secretName(p)
	if path == nil || name != "" || p.Has(path.Parent().Child("configRef")) {
		return
	}
	if field := managedPool(p).readsBootstrap; field != nil {
		p.Report(p.At(path), "a managed pool with %s reads its bootstrap Secret, so with an empty name it never gets nodes; "+
			"add a bootstrap ref", field.Last())
	}
	// A pool's controller writes the empty name on its own Machines.
	if !p.Object.Is("MachinePool") && !p.Has(manifest.Path{"metadata", "labels", clusterv1.MachinePoolNameLabel}) {
		p.Report(p.At(path), "an empty dataSecretName suits only a managed pool; a Machine gets no bootstrap data from it, and never joins").
			OfferValue(p.Object.Name + "-bootstrap")
	}
}

var bootstrapSecretName = &rule.Rule{
	ID:       "bootstrap-secret-name",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkSecretName},
	Doc: rule.Doc{
		Summary: "`dataSecretName` is a name that no Secret can have.",
		Details: "The object is accepted, and waits for a Secret that cannot be created.",
		Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       bootstrap:
-        dataSecretName: Batch_Bootstrap
+        dataSecretName: batch-bootstrap
`,
	},
}

func checkSecretName(p *rule.Pass) {
	name, path := secretName(p)
	if name == "" || placeholder.IsWhollyUnknown(name) || validation.IsDNS1123Subdomain(name) == nil {
		return
	}
	i := p.Report(p.At(path), "no Secret can be named %q: a name takes lower-case letters, digits, '-' and '.'", name)
	mended := strings.Trim(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)), "-.")
	if validation.IsDNS1123Subdomain(mended) == nil {
		i.OfferValue(mended)
	}
}
