package build

import (
	"reflect"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/argo"
	"github.com/capi-ls/capi-ls/internal/deploy/flux"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// description is an object of Flux or Argo CD that deploys others: as it is written, or as a build or a chart gives it.
// It stays the same value while all that it is made from does.
type description struct {
	object *manifest.Object
	at     origin.Finder
	// file holds its text, and inputs are all that may have a part in it.
	file   *workspace.File
	inputs []*workspace.File
	// resource is set if a build gives it.
	resource *kustomize.Resource
	// credentials are those among the values of the chart that prints it.
	credentials []string

	mutex sync.Mutex
	// readings has the latest first. There are several, since the two sides of a change may share the description.
	readings []reading
}

type reading struct {
	deployer *gitops.Deployer
	holdsIn  func(*workspace.Snapshot) bool
}

func deploys(group, kind string) bool { return flux.Deploys(group, kind) || argo.Deploys(group, kind) }

// read returns the deployer, or nil for what is only a patch of one. Argo CD's depend on other files too.
func (d *description) read(snapshot *workspace.Snapshot) *gitops.Deployer {
	const mostKept = 3
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, known := range d.readings {
		if known.holdsIn(snapshot) {
			return known.deployer
		}
	}
	var deployer *gitops.Deployer
	repository := gitops.RepositoryOf(snapshot, d.file.Path)
	if flux.Deploys(d.object.Group(), d.object.Kind) {
		deployer = flux.Read(d.object, d.at)
	} else if deployer = argo.Read(d.object, d.at, repository); d.readings != nil {
		keepUnchanged(deployer.Generated, d.readings[0].deployer.Generated)
	}
	d.readings = append([]reading{{deployer, repository.Close()}}, d.readings[:min(len(d.readings), mostKept-1)]...)
	return deployer
}

// keepUnchanged puts the earlier Applications of a set in place of equal ones, so that an edit of one file renders only its own.
func keepUnchanged(generated, earlier []*gitops.Deployer) {
	byName := make(map[string]*gitops.Deployer, len(earlier))
	for _, app := range earlier {
		byName[app.Name] = app
	}
	for i, app := range generated {
		old := byName[app.Name]
		if old != nil && old.Problems == nil && app.Problems == nil && slices.Equal(old.Inputs, app.Inputs) &&
			reflect.DeepEqual(old.Value, app.Value) {
			generated[i] = old
		}
	}
}

// described is the deployers and the Flux sources among some objects.
type described struct {
	deployers []*description
	sources   []*gitops.Source
}

// add passes over any other object.
func (d *described) add(found *description) {
	switch group := found.object.Group(); {
	case deploys(group, found.object.Kind):
		d.deployers = append(d.deployers, found)
	case flux.IsSource(group):
		source := flux.ReadSource(found.object, found.at)
		source.Inputs, d.sources = found.inputs, append(d.sources, source)
	}
}

// describedIn returns what a file describes, before any build changes it.
func describedIn(file *workspace.File) described {
	if !file.Mentions(workspace.GitOps | workspace.Releases) {
		return described{}
	}
	return workspace.Derive(file, func(file *workspace.File) (found described) {
		gitops.EachObject(file, func(object *manifest.Object, at origin.Finder) {
			found.add(&description{object: object, at: at, file: file, inputs: []*workspace.File{file}})
		})
		return found
	})
}

// given is what a build gives that decides how other things are deployed.
type given struct {
	deployers []*description
	sources   map[[2]string][]*gitops.Source
	keyValues map[gitops.Reference][]builtKeyValues
	// byText has each object's part in the rest, for the next build of the same root to keep.
	byText    map[string]*givenObject
	variables *gitops.Variables
}

type givenObject struct {
	described
	keyValues *gitops.KeyValues
	inputs    []*workspace.File
}

// builtKeyValues is a ConfigMap or a Secret of a build. isPartial marks one that is generated from a file which is missing.
type builtKeyValues struct {
	*gitops.KeyValues
	isPartial bool
}

func holdsKeyValues(r *kustomize.Resource) bool {
	return r.APIVersion == "v1" && (r.Kind == "ConfigMap" || r.Kind == "Secret")
}

// findGiven keeps each object of an earlier build whose value and files are the same, so that what it deploys is not built again.
func (o *output) findGiven(earlier *given) *given {
	g := &given{sources: map[[2]string][]*gitops.Source{}, keyValues: map[gitops.Reference][]builtKeyValues{}}
	g.byText, g.variables = map[string]*givenObject{}, o.root.variables
	for _, resource := range o.build.Resources {
		if !holdsKeyValues(resource) && (resource.Source.File == nil || !concernsDeployers(resource)) {
			continue
		}
		inputs := slices.DeleteFunc(o.build.Inputs(resource), func(file *workspace.File) bool { return file == nil }) // it is generated
		inputs = distinct(inputs, o.root.describers)
		var one *givenObject
		if earlier != nil && earlier.variables.Equal(g.variables) {
			one = earlier.byText[string(resource.JSON)]
		}
		if one == nil || !slices.Equal(one.inputs, inputs) {
			one = o.readGiven(resource, inputs)
		}
		g.byText[string(resource.JSON)], g.deployers = one, append(g.deployers, one.deployers...)
		for _, source := range one.sources {
			g.sources[[2]string{source.Kind, source.Name}] = append(g.sources[[2]string{source.Kind, source.Name}], source)
		}
		if k := one.keyValues; k != nil {
			isPartial := resource.Source.IsPartial || o.build.Unknown(resource) != nil
			g.keyValues[k.Reference] = append(g.keyValues[k.Reference], builtKeyValues{k, isPartial})
		}
	}
	return g
}

func concernsDeployers(r *kustomize.Resource) bool {
	return deploys(r.Group(), r.Kind) || flux.IsSource(r.Group())
}

func (o *output) readGiven(resource *kustomize.Resource, inputs []*workspace.File) *givenObject {
	one := &givenObject{inputs: inputs}
	switch object, at := o.asApplied(resource); {
	case object == nil:
	case holdsKeyValues(resource):
		if one.keyValues = gitops.ReadKeyValues(object, at, o.build.HiddenData(resource)); one.keyValues != nil {
			one.keyValues.Inputs = inputs
		}
	default:
		one.add(&description{object: object, at: at, file: resource.Source.File.WithText(), inputs: inputs, resource: resource})
	}
	return one
}

// distinct joins some lists of files, with each file once.
func distinct(lists ...[]*workspace.File) (files []*workspace.File) {
	seen := map[string]bool{}
	for _, list := range lists {
		for _, file := range list {
			if !seen[file.Path] {
				seen[file.Path], files = true, append(files, file)
			}
		}
	}
	return slices.Clip(files)
}
