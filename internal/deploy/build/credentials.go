package build

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

// Disguises returns the object as it is made with the credentials that go into it, and with others, once for each way by which
// they come: placeholders, Flux's variables, a replacement, or a chart's values.
func (o *Object) Disguises() (pairs []secret.Pair) {
	add := func(pair secret.Pair, hasAny bool) {
		if hasAny {
			pairs = append(pairs, pair)
		}
	}
	if o.fromChart != nil {
		add(o.Unit.rendered.rendering.Disguised(o.fromChart))
		if r := o.Unit.rendered.release; o.patched != nil || r.metadata.At != nil { // these come after the chart, and are only searched
			add(secret.Pair{Real: o.Value, Credentials: r.Credentials}, r.Credentials != nil)
		}
		return pairs
	}
	if pair, hasAny := Substituted(o.Document); hasAny {
		pair.Real, _ = manifest.Get(pair.Real, o.PathInDocument())
		pair.Disguised, _ = manifest.Get(pair.Disguised, o.PathInDocument())
		pairs = append(pairs, pair)
	}
	if o.resource != nil {
		add(o.Unit.output.substitutedByFlux(o.resource))
		add(secret.Pair{Real: o.Value, Credentials: o.Unit.output.root.credentials}, o.Unit.output.root.credentials != nil)
		add(copiedInto(o.Value, o.Unit.output.build.CopiedCredentials(o.resource)))
	}
	return pairs
}

// Credentials returns the texts in a release's values that must not be shown.
func (u *Unit) Credentials() []string {
	if u.rendered == nil || u.rendered.rendering == nil {
		return nil
	}
	return u.rendered.rendering.Credentials()
}

// Substituted returns a document with the credentials that its placeholders give, and with others. It is false if they give none.
func Substituted(document *manifest.Document) (pair secret.Pair, hasAny bool) {
	file, done := document.File, document.Span.Start
	var disguised strings.Builder
	for _, use := range file.Expansion.UsesIn(document.Span) {
		value := use.Expanded.In(file.Expansion.Text)
		if secret.IsPlaceholder(use.Source.In(file.Text)) && !secret.IsHarmless(value) {
			pair.Credentials, value = append(pair.Credentials, value), disguiseInYAML(value)
		}
		disguised.WriteString(file.Text[done:max(done, use.Source.Start)] + value)
		done = use.Source.End
	}
	if pair.Real = document.Value; pair.Credentials != nil {
		disguised.WriteString(file.Text[done:max(done, document.Span.End)])
		pair.Disguised, _ = manifest.ToValue(manifest.FirstDocument(disguised.String())) // without it, every copy of the text is hidden
	}
	return pair, pair.Credentials != nil
}

var notEscape = regexp.MustCompile(`\\.|[^\\]+`)

// disguiseInYAML keeps the escapes of a text that YAML has yet to read.
func disguiseInYAML(credential string) string {
	return notEscape.ReplaceAllStringFunc(credential, func(part string) string {
		if part[0] == '\\' {
			return part
		}
		return secret.Disguise(part)
	})
}

var fluxExpression = regexp.MustCompile(`\$\$|\$\{(?:[^{}]|\{[^{}]*\})*\}`)

func (o *output) substitutedByFlux(resource *kustomize.Resource) (pair secret.Pair, hasAny bool) {
	if !o.substitutesIn(resource) {
		return pair, false
	}
	printed, _ := yaml.JSONToYAML(resource.JSON) // the build has printed it before
	disguised := fluxExpression.ReplaceAllStringFunc(string(printed), func(expression string) string {
		value, _ := o.root.variables.Substitute(expression) // one that fails has put nothing there
		if !secret.IsPlaceholder(expression) || secret.IsHarmless(value) {
			return expression
		}
		pair.Credentials = append(pair.Credentials, value)
		return strings.ReplaceAll(disguiseInYAML(value), "$", "$$")
	})
	read := func(source string) any {
		source, _ = o.root.variables.Substitute(source) // the build reports a failure of either step
		value, _ := manifest.ToValue(source)
		return value
	}
	if pair.Credentials != nil {
		pair.Real, pair.Disguised = read(string(printed)), read(disguised)
	}
	return pair, pair.Credentials != nil
}

// inheritedCredentials returns those that Flux substitutes in a deployer, and those that have gone into the deployers above it.
func (a *Applier) inheritedCredentials() []string {
	credentials := slices.Concat(a.Credentials, a.from.credentials)
	if a.giver != nil && a.giver.variables != nil {
		pair, _ := a.giver.output().substitutedByFlux(a.from.resource)
		credentials = append(credentials, pair.Credentials...)
	}
	if a.giver != nil {
		credentials = append(credentials, a.giver.credentials...)
	}
	return credentials
}

// credentialsOf adds those that Flux substitutes in a ConfigMap that may hold a release's values.
func (a *Applier) credentialsOf(described *gitops.Release) []string {
	isFromObject := func(source gitops.ValuesSource) bool { return source.From.Name != "" }
	if a.giver != nil && a.giver.variables != nil && slices.ContainsFunc(described.Values, isFromObject) {
		return slices.Concat(a.inheritedCredentials(), a.giver.output().credentialsInConfigMaps())
	}
	return a.inheritedCredentials()
}

func (o *output) findCredentialsInConfigMaps() (credentials []string) {
	for _, resource := range o.build.Resources {
		if resource.Kind == "ConfigMap" {
			pair, _ := o.substitutedByFlux(resource)
			credentials = append(credentials, pair.Credentials...)
		}
	}
	return credentials
}

func copiedInto(object map[string]any, paths []manifest.Path) (pair secret.Pair, hasAny bool) {
	if pair.Real = object; paths == nil {
		return pair, false
	}
	pair.Disguised, hasAny = secret.Disguised(object, func(path manifest.Path, written string) string {
		if !slices.ContainsFunc(paths, path.Under) || secret.IsHarmless(written) {
			return written
		}
		pair.Credentials = append(pair.Credentials, written)
		return secret.Disguise(written)
	})
	return pair, hasAny
}
