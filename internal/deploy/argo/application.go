// Package argo reads Argo CD's Applications, and generates those of an ApplicationSet as far as the repository alone can tell.
//
// Argo CD cannot be linked, so this restates it on the libraries that it uses. It builds nothing.
package argo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const group = "argoproj.io"

// Deploys reports whether objects of a kind are deployers of Argo CD's.
func Deploys(objectGroup, kind string) bool {
	return objectGroup == group && (kind == gitops.Application || kind == gitops.ApplicationSet)
}

// Read returns the deployer that an object is. Its value must have its placeholders as Argo CD would find them.
func Read(object *manifest.Object, at origin.Finder, repository *gitops.Repository) *gitops.Deployer {
	if object.Kind == gitops.ApplicationSet {
		return readSet(traced{object.Value, at}, repository)
	}
	return readApplication(traced{object.Value, at}, repository)
}

func newDeployer(kind string, object traced) *gitops.Deployer {
	return &gitops.Deployer{
		Tool: gitops.ArgoCD, Kind: kind, Name: object.text("metadata.name"), Namespace: object.text("metadata.namespace"),
		Value: object.value, At: object.at,
	}
}

// These account for the spec of an Application, and of each of its sources. A change to any other field is a gap.
var (
	applicationFields = gitops.Fields{
		Followed: strings.Fields(`destination.namespace source sources syncPolicy.automated syncPolicy.syncOptions`),
		Harmless: strings.Fields(`info project revisionHistoryLimit syncPolicy.managedNamespaceMetadata syncPolicy.retry`),
	}
	sourceFields = gitops.Fields{
		Followed: strings.Fields(`chart directory.exclude directory.include directory.recurse helm.fileParameters helm.ignoreMissingValueFiles
			helm.namespace helm.parameters helm.releaseName helm.skipSchemaValidation helm.valueFiles helm.values helm.valuesObject
			kustomize.commonAnnotations kustomize.commonLabels kustomize.components kustomize.ignoreMissingComponents kustomize.images
			kustomize.labelIncludeTemplates kustomize.labelWithoutSelector kustomize.namePrefix kustomize.nameSuffix kustomize.namespace
			kustomize.patches kustomize.replicas path ref repoURL targetRevision`),
		Harmless: strings.Fields(`helm.passCredentials helm.skipCrds helm.skipTests name`),
	}
)

// application is one that is being read.
type application struct {
	*gitops.Deployer
	sources []traced
}

func sourcesOf(object traced) (sources []traced) {
	for _, path := range manifest.Expand(object.value, manifest.P("spec.sources.*")) {
		sources = append(sources, object.under(path...))
	}
	if sources == nil && manifest.Has(object.value, manifest.P("spec.source")) {
		return []traced{object.under("spec", "source")}
	}
	return sources
}

func readApplication(object traced, repository *gitops.Repository) *gitops.Deployer {
	a := &application{newDeployer(gitops.Application, object), sourcesOf(object)}
	a.Unseen = applicationFields.Others(object.under("spec").value, "its spec.")
	for place, source := range a.sources {
		source = a.overridden(source, repository)
		a.Unseen = append(a.Unseen, sourceFields.Others(source.value, "its source's ")...)
		if _, isRemote := remoteChart(source); !isRemote {
			a.Unseen = append(a.Unseen,
				gitops.Unseen{What: "its repoURL", State: strings.TrimSuffix(source.text("repoURL"), ".git"), IsSource: true},
				gitops.Unseen{What: "its targetRevision", State: cmp.Or(source.text("targetRevision"), "HEAD"), IsSource: true})
		}
		a.addRelease(source, place)
		a.addDeployment(source, place)
	}
	return a.Deployer
}

// Revisions returns the targetRevision of each source in git, of an Application.
func Revisions(d *gitops.Deployer) (revisions []string) {
	for _, source := range sourcesOf(traced{d.Value, d.At}) {
		if _, isRemote := remoteChart(source); !isRemote {
			revisions = append(revisions, source.text("targetRevision"))
		}
	}
	return revisions
}

// overridden merges the files that lie in a source's folder into it. They cannot move the source itself.
func (a *application) overridden(source traced, repository *gitops.Repository) traced {
	if _, isRemote := remoteChart(source); isRemote || source.text("path") == "" {
		return source
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.Name + ".yaml"} {
		file := repository.File(path.Join(source.text("path"), name))
		if file == nil {
			continue
		}
		a.Inputs = append(a.Inputs, file)
		value, err := manifest.ToValue(manifest.FirstDocument(file.WithText().Text))
		patch := traced{manifest.Map(value, nil), origin.InFile(file)}
		if err != nil || value != nil && patch.value == nil {
			a.Problems = append(a.Problems, origin.Failure(patch.at(nil), "Argo CD cannot read this file, which must be a YAML mapping"))
		}
		for _, fixed := range []string{"repoURL", "path", "targetRevision", "chart"} {
			delete(patch.value, fixed)
		}
		source = source.patched(patch)
	}
	return source
}

func (a *application) addDeployment(source traced, place int) {
	if _, isRemote := remoteChart(source); isRemote || source.value["path"] == nil || source.value["helm"] != nil {
		return
	}
	d := &gitops.Deployment{
		Path: source.text("path"), Edits: editsOf(source), IsPlugin: source.value["plugin"] != nil, MayBeChart: !namesTool(source),
		DefaultNamespace: gitops.Unknown(manifest.String(a.Value, gitops.DestinationNamespace)), Place: place,
	}
	if source.value["kustomize"] == nil {
		d.Edits.Plain = directoryOf(source.under("directory"))
	}
	a.Deployments = append(a.Deployments, d)
}

// namesTool reports whether a source says what renders it. Otherwise its folder's files do.
func namesTool(source traced) bool {
	isSet := func(key string) bool { return source.value[key] != nil }
	return slices.ContainsFunc([]string{"helm", "kustomize", "directory", "plugin"}, isSet)
}
