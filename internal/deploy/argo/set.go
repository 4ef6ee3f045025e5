package argo

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

// Finalizer is what makes Argo CD delete an Application's objects with it. Its other forms start alike.
const Finalizer = "resources-finalizer.argocd.argoproj.io"

var setFields = gitops.Fields{
	Followed: strings.Fields(`generators goTemplate goTemplateOptions syncPolicy.applicationsSync syncPolicy.preserveResourcesOnDeletion
		template templatePatch`),
	Harmless: strings.Fields(`preservedFields strategy`),
}

// set is an ApplicationSet that is being run.
type set struct {
	*gitops.Deployer
	spec       traced
	repository *gitops.Repository
	*renderer
	// listings keeps those of the git generators, which a matrix runs many times.
	listings map[string]gitops.Listing
	elements int
}

func readSet(object traced, repository *gitops.Repository) *gitops.Deployer {
	s := &set{Deployer: newDeployer(gitops.ApplicationSet, object), spec: object.under("spec"), repository: repository}
	s.renderer, s.listings = newRenderer(s.spec), map[string]gitops.Listing{}
	s.Unseen = setFields.Others(s.spec.value, "its spec.")
	generators := manifest.Expand(s.spec.value, manifest.P("generators.*"))
	if generators == nil { // they may come with a patch
		s.add(s.spec.under("template"), unknownElement())
	}
	names := map[string]bool{}
	for _, at := range generators {
		generator, template := s.spec.under(at...), s.spec.under("template")
		for key := range generator.value {
			template = template.patched(generator.under(key, "template").withoutEmpty())
		}
		elements, failure := s.generate(generator, 0)
		if failure != nil {
			elements = []element{unknownElement()}
			elements[0].problems = []origin.Problem{*failure}
		}
		for _, e := range elements {
			app := s.add(template, e)
			if names[app.Name] && !e.isOpen && !placeholder.IsUnknown(app.Name) {
				app.Problems = append(app.Problems,
					origin.Failure(app.At.At("metadata", "name"), "the ApplicationSet makes a second Application named %q", app.Name))
				app.Deployments, app.Releases = nil, nil // Argo CD passes over it, and goes on with the rest
			}
			names[app.Name] = true
		}
	}
	if s.IsOpen {
		state := manifest.JSON([]any{s.spec.value["generators"], s.spec.value["template"], s.spec.value["templatePatch"]})
		s.Unseen = append(s.Unseen, gitops.Unseen{What: "what makes its Applications", State: state, IsSource: true})
	}
	return s.Deployer
}

// add makes an element's Application. If that fails, it is made as far as it can be, so that its chart or folder is still checked.
func (s *set) add(template traced, e element) *gitops.Deployer {
	object, failure := s.application(template, e)
	if failure != nil {
		e.problems, e.isOpen = append(slices.Clip(e.problems), *failure), true
		object, _ = s.application(template, e) // what cannot be rendered for an open element becomes unknown
	}
	app := readApplication(object, s.repository)
	app.Inputs, app.Problems, app.Credentials = slices.Concat(e.inputs, app.Inputs), slices.Concat(e.problems, app.Problems), e.credentials()
	for i, problem := range app.Problems[:len(e.problems)] {
		app.Problems[i].Message = secret.Replace(problem.Message, secret.Occurrences(problem.Message, app.Credentials), hidden)
		s.IsFailing = s.IsFailing || problem.Kind == origin.Failed
	}
	s.IsOpen = s.IsOpen || e.isOpen
	s.Generated = append(s.Generated, app)
	return app
}

func hidden(string) string { return secret.Hidden }

func (s *set) application(template traced, e element) (traced, *origin.Problem) {
	app, failure := s.renderAll(template, e)
	if failure != nil {
		return app, failure
	}
	finalizers := manifest.P("metadata.finalizers")
	own := manifest.List(app.value, finalizers)
	if len(own) == 0 && !s.spec.flag("syncPolicy.preserveResourcesOnDeletion") {
		own = []any{Finalizer}
	}
	if source := s.spec.text("templatePatch"); source != "" {
		patch, failure := s.renderPatch(source, e)
		if failure != nil && !e.isOpen {
			return app, failure
		}
		// Of an Application's lists, only this one is merged.
		app, own = app.patched(patch), slices.Concat(own, manifest.List(patch.value, finalizers))
	}
	app.value = merged(app.value, map[string]any{"metadata": map[string]any{"namespace": s.Namespace, "finalizers": own}})
	return app, nil
}

func (s *set) renderPatch(source string, e element) (traced, *origin.Problem) {
	at := s.spec.at.Under("templatePatch")
	printed, err := s.render(source, e)
	if err != nil {
		return traced{}, s.explain(err, source, at, e)
	}
	value, err := manifest.ToValue(printed.text)
	if err != nil || value != nil && manifest.Map(value, nil) == nil {
		return traced{}, new(origin.Failure(e.blamed(at(nil)), "what templatePatch prints is not a YAML mapping"))
	}
	whole := origin.Finder(func(manifest.Path) origin.Origin { return printed.origin(at(nil), e) })
	return traced{manifest.Map(value, nil), whole.Embedded(0)}, nil
}
