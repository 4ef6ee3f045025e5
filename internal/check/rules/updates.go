package rules

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Update is an object and the one that it replaces.
type Update struct {
	Object, Old *build.Object
	// Now and Base are the analyses that each belongs to.
	Now, Base *analysis.Analysis
	// IsReported says whether a Cluster is among those checked. One that is reports for itself what a change to its class breaks.
	IsReported func(*build.Object) bool
}

// updatePass is one rule's look at an update.
type updatePass struct {
	*reporter
	Update
	// faults are those that creating the object would not have.
	faults func() []admission.Fault
	// objections are those of rule packs and policies to the change, in the object or in those that it generates.
	objections func() []changeObjection
}

func newUpdatePass(update Update) *updatePass {
	return &updatePass{Update: update, faults: sync.OnceValue(update.findFaults), objections: sync.OnceValue(update.findObjections)}
}

func (u Update) isChange() bool { return u.Object.Digest() != u.Old.Digest() }

func (u Update) findFaults() []admission.Fault {
	if !u.isChange() {
		return nil
	}
	var users []*build.Object
	if u.Object.Is("ClusterClass") {
		users = slices.DeleteFunc(u.Now.Users(u.Object), u.IsReported)
	}
	wasUnknown := func(fault admission.Fault) bool {
		old, _ := manifest.Get(u.Old.Value, fault.Path)
		return isScalar(old) && manifest.HoldsUnknown(old)
	}
	return slices.DeleteFunc(u.Now.Update(u.Object, u.Base, u.Old, users).Faults(), wasUnknown)
}

// updateTopic is what the refusal of an update is about. Each belongs to one rule.
type updateTopic int

const (
	otherChange updateTopic = iota
	immutableChange
	versionChange
	stillInUse
	templateChange
)

func updateTopicOf(fault admission.Fault) updateTopic {
	switch {
	case fault.Code == admission.Immutable:
		return immutableChange
	case fault.Path.Last() == "version":
		return versionChange
	case fault.Code == admission.InUse:
		return stillInUse
	}
	return otherChange
}

func eachUpdateFault(wanted updateTopic, explain func(*updatePass, admission.Fault)) func(*updatePass) {
	return func(p *updatePass) {
		for _, fault := range p.faults() {
			if updateTopicOf(fault) == wanted {
				explain(p, fault)
			}
		}
		reportChanges(p, wanted)
	}
}

func explainUpdate(p *updatePass, fault admission.Fault) {
	p.report(valueOf(p.Object, fault.Path), "%s", describe(label(fault.Path), fault, p.Object.Value))
}

func explainImmutable(p *updatePass, fault admission.Fault) {
	fault.Text = "cannot be changed on an existing " + p.Object.Kind
	if changed := firstDifference(p.Old.Value, p.Object.Value, fault.Path); changed != nil && p.Old.APIVersion == p.Object.APIVersion {
		fault.Path = changed
	}
	explainUpdate(p, fault)
}

func explainVersionChange(p *updatePass, fault admission.Fault) {
	if fault.Code == admission.SkipsMinorVersion {
		fault.Text = fmt.Sprintf("cannot skip a minor version, as from %q to %q", fault.Args[0], fault.Args[1])
		if old, err := version.ParseGeneric(fault.Args[0]); err == nil {
			fault.Text += fmt.Sprintf("; go to v%d.%d first", old.Major(), old.Minor()+1)
		}
	}
	explainUpdate(p, fault)
}

// firstDifference returns the innermost first path, at or below path, at which two values differ, or nil.
func firstDifference(old, current any, path manifest.Path) manifest.Path {
	before, _ := manifest.Get(old, path)
	after, _ := manifest.Get(current, path)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	for _, segment := range manifest.Segments(after) {
		if changed := firstDifference(old, current, path.Child(segment)); changed != nil && before != nil {
			return changed
		}
	}
	return path
}

const useNewName = "add the changed template under a new name, and refer to that"

// checkTemplateEdit falls back on Cluster API's contract, by which templates are immutable, where no pack knows better.
func checkTemplateEdit(p *updatePass) {
	o := p.Object
	if reportChanges(p, templateChange); slices.ContainsFunc(p.Now.Target.Packs.Kinds(o.Group(), o.Kind), (*pack.Kind).KnowsEdits) {
		return
	}
	role, isTemplate := model.RoleOf(o.Group(), o.Kind)
	isInfrastructure := role == model.InfraMachine || role == model.InfraCluster
	if !isTemplate || !isInfrastructure || model.IsUpstream(o.Group(), o.Kind) || p.Old.APIVersion != o.APIVersion || len(p.faults()) > 0 {
		return
	}
	if changed := firstDifference(p.Old.Value, o.Value, contract.TemplateSpec); changed != nil {
		p.report(valueOf(o, changed), "providers refuse changes to the spec of an existing %s; %s", o.Kind, useNewName)
	}
}

func checkRemovedInUse(p *updatePass) {
	eachUpdateFault(stillInUse, explainUpdate)(p)
	switch {
	case p.Object.Is("Cluster"):
		checkRemovedClass(p)
	case p.Object.Is("ClusterClass") && p.isChange():
		checkRemovedVariables(p)
	}
}

func checkRemovedClass(p *updatePass) {
	if !p.Now.ResolveClass(p.Object).Missing {
		return
	}
	if old := p.Base.ResolveClass(p.Old).Object; old != nil && old.Name == model.ViewOf(p.Object.Value).String(model.ClassNamePath) {
		p.report(ClassNameOf(p.Object), "this change removes ClusterClass %q, which a cluster refuses while this Cluster uses it", old.Name)
	}
}

// MostClustersNamed bounds the Clusters in a message and among its related places.
const MostClustersNamed = 5

func checkRemovedVariables(p *updatePass) {
	class := p.Now.Written(p.Object)
	for _, variable := range p.Base.Written(p.Old).Variables {
		if class.Variable(variable.Name) != nil || class.DiscoversVariables() {
			continue
		}
		at, scope := keyOf(p.Object, variablesPath), variablesPath.Child(variable.Name)
		if setting, defaulted := p.usersOf(variable); setting != nil {
			p.report(at, "this change removes the variable %q, which is still set by %s",
				variable.Name, text.List(setting, MostClustersNamed)).about(scope)
		} else if defaulted != nil {
			p.report(at, "this change removes the variable %q, whose default a cluster has stored in %s; "+
				"they stop reconciling until it is removed there too", variable.Name, text.List(defaulted, MostClustersNamed)).
				about(scope).as(finding.Warning)
		}
	}
}

// usersOf names the Clusters that set a variable and are not reported themselves, and the unchanged ones that hold its default.
func (u Update) usersOf(variable *model.Variable) (setting, defaulted []string) {
	hasDefault := variable.Schema != nil && variable.Schema.Default.Object != nil
	for _, cluster := range u.Now.Users(u.Object) {
		sets := slices.ContainsFunc(model.VariableEntries(cluster.Value), func(entry manifest.Path) bool {
			return manifest.String(cluster.Value, entry.Child("name")) == variable.Name
		})
		before := u.Base.Counterpart(cluster, u.Now.Units)
		if sets && !u.IsReported(cluster) {
			setting = append(setting, cluster.Name)
		} else if !sets && hasDefault && before != nil && before.Digest() == cluster.Digest() {
			defaulted = append(defaulted, cluster.Name)
		}
	}
	return setting, defaulted
}
