package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Helm installs a release whole or not at all. This file has what it refuses before and after it runs the templates.

// field returns the place of a key in Chart.yaml, or for an archive the place that names the chart.
func (r *Rendering) field(name string) origin.Origin {
	if r.Chart.File == nil {
		return r.At(nil)
	}
	return origin.InFile(r.Chart.File).At(name)
}

// checkInstallable reports what keeps the top chart from being installed under the release's name.
func (r *Rendering) checkInstallable() {
	metadata := r.chart.Metadata
	if metadata.APIVersion != helmchart.APIVersionV1 && metadata.APIVersion != helmchart.APIVersionV2 {
		r.fail(origin.Failure(r.field("apiVersion"), "Helm installs only charts of the apiVersion v1 or v2"))
	}
	if r.Chart.IsLibrary {
		r.fail(origin.Failure(r.At(nil), "Helm cannot install %s, which is a library chart", r.Chart.Name))
	}
	// A release that the settings do not name goes by its chart's name, which is not what its user calls it.
	isKnown := r.Name != "" && r.Name != r.Chart.Name && !placeholder.IsUnknown(r.Name) && !strings.Contains(r.Name, "{")
	if isKnown && chartutil.ValidateReleaseName(r.Name) != nil {
		r.fail(origin.Failure(r.At(nil), "Helm refuses the release name %q; it takes up to 53 lower-case letters, digits, dashes and dots",
			r.Name))
	}
	if p := r.Chart.part(chartFile); !r.LacksValues && placeholderVersion.MatchString(p.text()) {
		r.fail(origin.Omission(r.field("version"), ledger.NotBuilt, "the chart's version is a placeholder, which Helm refuses as it stands",
			"fill it in before the check"))
	}
	assumed := common.DefaultCapabilities.KubeVersion.String()
	if wanted := metadata.KubeVersion; wanted == "" {
		return
	} else if _, err := semver.NewConstraint(wanted); err != nil {
		r.fail(origin.Failure(r.field("kubeVersion"), "kubeVersion is no range of versions, so Helm installs the chart on no cluster"))
	} else if !chartutil.IsCompatibleRange(wanted, assumed) {
		r.fail(origin.Omission(r.field("kubeVersion"), ledger.NotBuilt,
			"the chart is for Kubernetes "+wanted+", and Helm refuses it on "+assumed+", which is what the check assumes",
			"widen the range, or pipe `helm template --kube-version` to `capi-ls check -`"))
	}
}

// placeholderVersion matches a version in Chart.yaml that a release pipeline fills in, such as ${VERSION} or __VERSION__.
var placeholderVersion = regexp.MustCompile(`(?m)^version:[ \t]*["']?([^\r\n#]*[$\[{<@%][^\r\n#]*|[A-Z_]+["']?[ \t]*\r?$)`)

// Refusals returns why Helm would not install the documents that nothing else looks at. isChecked picks the objects that something does.
func (r *Rendering) Refusals(isChecked func(*manifest.Object) bool) (problems []origin.Problem) {
	for _, output := range r.Outputs {
		objects := map[*manifest.Document][]*manifest.Object{}
		for _, object := range output.Objects {
			objects[object.Document] = append(objects[object.Document], object)
		}
		for _, document := range output.Documents {
			var faults []string
			for _, object := range objects[document] {
				if !isChecked(object) {
					faults = append(faults, r.faultOfObject(object))
				}
			}
			if objects[document] == nil {
				faults = append(faults, r.faultOfDocument(document))
			}
			if at := slices.IndexFunc(faults, func(fault string) bool { return fault != "" }); at >= 0 {
				problems = append(problems, r.atDocument(output, document, "Helm cannot install the release, since "+faults[at]))
			}
		}
	}
	return problems
}

// faultOfDocument is for a document that holds no object.
func (r *Rendering) faultOfDocument(document *manifest.Document) string {
	fields, isMapping := document.Value.(map[string]any)
	written, _ := document.Value.(string)
	switch {
	case document.Deferred:
		if _, err := manifest.ParseValue(document.Span.In(document.File.Text)); err != nil {
			return "this CustomResourceDefinition does not render to valid YAML"
		}
	case document.Value == nil, fields["items"] != nil && fields["kind"] != nil:
	case placeholder.IsUnknown(written), r.LacksValues && isEmpty(document.Value):
	case !isMapping:
		return "this renders to a document that is no mapping"
	default:
		return "this renders to a document with no apiVersion and no kind"
	}
	return ""
}

func (r *Rendering) faultOfObject(object *manifest.Object) string {
	metadata := manifest.Map(object.Value, manifest.Path{"metadata"})
	lacks := func(fields map[string]any, key string) bool {
		value, isWritten := fields[key]
		return isEmpty(value) && (!r.LacksValues || !isWritten)
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if lacks(object.Value, key) {
			return "this renders to a document with no " + key
		}
	}
	if strings.HasSuffix(object.Kind, "List") {
		return ""
	}
	if lacks(metadata, "name") && lacks(metadata, "generateName") && (metadata != nil || lacks(object.Value, "metadata")) {
		return "this " + object.Kind + " has no name"
	}
	for _, key := range []string{"labels", "annotations"} {
		entries := manifest.Map(metadata, manifest.Path{key})
		for _, name := range manifest.Keys(entries) {
			if _, isString := entries[name].(string); !isString && entries[name] != nil {
				return "metadata." + key + " of this " + object.Kind + " has a value for " + name + " that is no string; put it in quotes"
			}
		}
	}
	return ""
}

// atDocument places a message on the line of a template that printed the start of a document.
func (r *Rendering) atDocument(output *Output, document *manifest.Document, message string) origin.Problem {
	start := document.Span.Start
	for line := range strings.Lines(document.Span.In(output.Text)) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			source := r.templates[output.name].source
			if before, _, _ := strings.Cut(source, trimmed); strings.Count(source, trimmed) == 1 {
				return r.failureAt(call{output.name, 1 + strings.Count(before, "\n")}, "", message)
			}
			break
		}
		start += len(line)
	}
	problem, _ := r.atOutput(output.name, output.File, start, message)
	return problem
}
