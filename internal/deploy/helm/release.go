package helm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Release is a chart with the values that it is installed with.
type Release struct {
	Name, Namespace string
	Chart           *Chart
	// Values lie over the chart's own. A later one wins.
	Values []*Values
	// Defaults counts the first of them that take the place of the chart's values.yaml, as Flux's valuesFiles do.
	Defaults int
	// IsUpgrade renders the release's second revision, and not its installation.
	IsUpgrade bool
	// SkipsSchema leaves out the check of the values against the chart's schema.
	SkipsSchema bool
	Nulls       Nulls
	// LacksValues marks a release that is given more values than these, as is a chart whose user is not known.
	// What it leaves empty, or requires, is then unknown.
	LacksValues bool
	// At is the place that names the chart. What lies in an archive is reported there.
	At origin.Finder
	// Credentials are texts in the values that are known to be such, whatever their keys are.
	Credentials []string
	// APIVersions are those that the cluster serves besides Kubernetes' own, for .Capabilities.
	APIVersions []string
}

// Values is one source of values.
type Values struct {
	Value map[string]any
	// At leads into the text of the values. It is nil in an archive.
	At origin.Finder
	// Problem is set if they cannot be read.
	Problem *origin.Problem

	// assign is set for one value that is given as --set does, which can change one item of a list.
	assign func(into map[string]any) error
}

// Assign returns the values that --set gives, or with asString --set-string.
func Assign(name, value string, asString bool, at origin.Finder) *Values {
	if !strings.HasPrefix(value, "{") { // braces hold a list
		value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
	}
	return Assigned(name, at, func(into map[string]any) error {
		if asString {
			return strvals.ParseIntoString(name+"="+value, into)
		}
		return strvals.ParseInto(name+"="+value, into)
	})
}

// AssignText returns the values that --set-file gives for a file with some text.
func AssignText(name, content string, at origin.Finder) *Values {
	return Assigned(name, at, func(into map[string]any) error {
		return strvals.ParseIntoFile(name+"=file", into, func([]rune) (any, error) { return content, nil })
	})
}

// Assigned returns the values that a function sets under a name.
func Assigned(name string, at origin.Finder, assign func(into map[string]any) error) *Values {
	values := &Values{Value: map[string]any{}, At: at.Whole(), assign: assign}
	if assign(values.Value) != nil {
		values.Problem = new(origin.Failure(at(nil), "Helm cannot set the value %s", name))
	}
	return values
}

// ValuesIn returns the values of a file. The result is the same each time.
func ValuesIn(file *workspace.File) *Values {
	return workspace.Derive(file, func(file *workspace.File) *Values {
		values := ParseValues(file.Text, inLastDocument(file))
		if values.Problem != nil && values.Problem.Kind == origin.Failed {
			for _, problem := range origin.Parsed(file).Problems {
				if problem.Kind != manifest.DuplicateKey {
					values.Problem = new(origin.Failure(origin.AtSpan(file, problem.Span)(nil), "%s", problem.Message))
					values.Problem.Sensitive = true
					break
				}
			}
		}
		return values
	})
}

// ParseValues reads values as Helm does.
func ParseValues(source string, at origin.Finder) *Values {
	source = strings.TrimPrefix(source, text.BOM)
	values := &Values{At: at}
	if gotemplate.ExpandsTooFar(source) {
		if at != nil {
			values.Problem = new(stopped(at(nil), "the aliases in these values expand to more than 4 MiB"))
		}
		return values
	}
	var err error
	// The library's message may quote a credential.
	if values.Value, err = loader.LoadValues(strings.NewReader(source)); err != nil && at != nil {
		values.Problem = new(origin.Failure(at(nil), "Helm cannot read these values; they must be a YAML mapping"))
	}
	return values
}

var verbatim = placeholder.Values{Verbatim: true}

// inLastDocument leads into the last document of a file that has a path, since Helm merges them all.
func inLastDocument(file *workspace.File) origin.Finder {
	return func(path manifest.Path) origin.Origin {
		for _, document := range slices.Backward(origin.Parsed(file).Documents) {
			if _, found := manifest.Get(document.Value, path); found && document.Value != nil {
				return origin.InDocument(file, document.Span, 0)(path)
			}
		}
		return origin.InFile(file)(path)
	}
}

// Merged returns what the release's own values come to, without the chart's.
func (r *Release) Merged() map[string]any { return Merge(r.Values) }

// Merge returns what some values come to.
func Merge(sources []*Values) map[string]any {
	merged := map[string]any{}
	for _, values := range sources {
		if values.assign == nil {
			merged = loader.MergeMaps(merged, values.Value)
			continue
		}
		merged = copyOf(merged).(map[string]any)
		if values.assign(merged) != nil { // an earlier value of another type is in its way
			merged = loader.MergeMaps(merged, values.Value)
		}
	}
	return merged
}

// ValuesOf returns the values in one of the chart's own files, or nil. The result is the same each time.
func (c *Chart) ValuesOf(name string) *Values {
	switch p := c.part(name); {
	case p == nil:
		return nil
	case p.file != nil:
		return ValuesIn(p.file)
	default:
		known, _ := c.values.LoadOrStore(name, sync.OnceValue(func() *Values { return ParseValues(p.content, nil) }))
		return known.(func() *Values)()
	}
}

// HasTemplate reports whether a template of the chart, or of one inside it, has a match.
func (c *Chart) HasTemplate(pattern *regexp.Regexp) bool {
	answer, _ := c.matches.LoadOrStore(pattern, sync.OnceValue(func() (has bool) {
		c.walk(func(c *Chart) {
			has = has || slices.ContainsFunc(c.parts, func(p *part) bool { return p.isTemplate() && pattern.MatchString(p.text()) })
		})
		return has
	}))
	return answer.(func() bool)()
}
