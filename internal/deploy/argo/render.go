package argo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// renderer runs the templates of one ApplicationSet, and notes which part of a template prints which part of the result.
type renderer struct {
	isGo    bool
	options []string

	run      *gotemplate.ChartRun
	base     *template.Template
	compiled map[string]*compiled
	// spent is the work of the earlier runs.
	spent int
	// out and marks belong to the template that is running.
	out   strings.Builder
	marks []mark
}

type compiled struct {
	*template.Template
	actions []gotemplate.Action
}

// mark says how much had been printed when an action was passed.
type mark struct{ action, printed int }

const markFunction = "capiLsMark"

func newRenderer(spec traced) *renderer {
	r := &renderer{isGo: spec.flag("goTemplate")}
	gitops.Decode(spec.value, manifest.P("goTemplateOptions"), &r.options)
	r.options = slices.DeleteFunc(r.options, func(option string) bool { return !knownOption.MatchString(option) })
	return r
}

var knownOption = regexp.MustCompile(`^missingkey=(default|invalid|zero|error)$`)

// renderAll renders every string and key of a mapping.
func (s *set) renderAll(written traced, e element) (traced, *origin.Problem) {
	return s.renderSome(written, e, func(manifest.Path) bool { return false })
}

// renderSome leaves a string as it is, if mayWait holds for its path and it reads a parameter that the element lacks.
func (s *set) renderSome(written traced, e element, mayWait func(manifest.Path) bool) (_ traced, problem *origin.Problem) {
	texts := map[string]*printed{}
	renderText := func(source string, path manifest.Path) string {
		if !strings.Contains(source, "{{") || problem != nil || mayWait(path) && s.lacksAny(source, e) {
			return source
		}
		p, err := s.render(source, e)
		if err != nil {
			problem = s.explain(err, source, written.at.Under(slices.Clone(path)...), e)
			return source
		}
		texts[path.Pointer()] = p
		return p.text
	}
	var visit func(value any, path manifest.Path) any
	visit = func(value any, path manifest.Path) any {
		switch value := value.(type) {
		case string:
			return renderText(value, path)
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = visit(item, path.Index(i))
			}
			return items
		case map[string]any:
			fields := make(map[string]any, len(value))
			for _, key := range manifest.Keys(value) {
				fields[renderText(key, path.Child(key, ""))] = visit(value[key], path.Child(key))
			}
			return fields
		}
		return value
	}
	value := manifest.Map(visit(written.value, nil), nil)
	return traced{value, func(path manifest.Path) origin.Origin {
		if p := texts[path.Pointer()]; p != nil {
			return p.origin(written.at(path), e)
		}
		return written.at(path)
	}}, problem
}

func (r *renderer) lacksAny(source string, e element) bool {
	return slices.ContainsFunc(gotemplate.Actions(source), func(action gotemplate.Action) bool {
		return slices.ContainsFunc(parametersIn(action.Body.In(source), r.isGo), func(path manifest.Path) bool {
			return !manifest.Has(e.params, path)
		})
	})
}

// render never fails for an open element. What it cannot work out is unknown.
func (r *renderer) render(source string, e element) (*printed, error) {
	if !r.isGo {
		return replaceTags(source, e), nil
	}
	params := e.params
	if e.isOpen {
		params = withStandIns(source, params)
	}
	p, err := r.execute(source, params)
	if err != nil && e.isOpen {
		return unknownActions(source), nil
	}
	return p, err
}

var tag = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)

// replaceTags is the older syntax, which leaves a tag that it does not know as it is written.
func replaceTags(source string, e element) *printed {
	return replaceEach(source, false, func(whole, name string) string {
		if value, has := e.params[name].(string); has {
			return value
		} else if e.isOpen {
			return placeholder.StandIn(whole)
		}
		return whole
	})
}

// unknownActions returns a text with a stand-in for each action, or for the whole if its actions decide what is printed.
func unknownActions(source string) *printed {
	if slices.ContainsFunc(gotemplate.Actions(source), gotemplate.Action.Opens) {
		return &printed{source: source, text: placeholder.StandIn("<template " + fmt.Sprintf("%.4x", sha256.Sum256([]byte(source))) + ">")}
	}
	return replaceEach(source, true, func(whole, _ string) string { return placeholder.StandIn(whole) })
}

func replaceEach(source string, isGo bool, valueOf func(whole, name string) string) *printed {
	p, done := &printed{source: source, isGo: isGo}, 0
	var out strings.Builder
	add := func(span text.Span, isAction bool, value string) {
		p.pieces = append(p.pieces, piece{out.Len(), span, isAction})
		out.WriteString(value)
	}
	for _, match := range tag.FindAllStringSubmatchIndex(source, -1) {
		if out.Len() > manifest.MaxFileSize {
			break
		}
		add(text.Span{Start: done, End: match[0]}, false, source[done:match[0]])
		add(text.Span{Start: match[0], End: match[1]}, true, valueOf(source[match[0]:match[1]], strings.TrimSpace(source[match[2]:match[3]])))
		done = match[1]
	}
	add(text.Span{Start: done, End: len(source)}, false, source[done:])
	p.text = out.String()
	return p
}

// withStandIns returns the parameters with a stand-in for each that a template reads and that they lack.
func withStandIns(source string, params map[string]any) map[string]any {
	var paths []manifest.Path
	for _, action := range gotemplate.Actions(source) {
		paths = append(paths, parametersIn(action.Body.In(source), true)...)
	}
	slices.SortStableFunc(paths, func(a, b manifest.Path) int { return len(b) - len(a) })
	params = runtime.DeepCopyJSON(params)
	for _, path := range paths {
		if !manifest.Has(params, path) {
			manifest.Set(params, path, placeholder.StandIn("{{ ."+strings.Join(path, ".")+" }}"))
		}
	}
	return params
}

func (r *renderer) execute(source string, params map[string]any) (*printed, error) {
	c, err := r.compile(source)
	if err != nil {
		return nil, err
	}
	r.out.Reset()
	r.marks = nil
	if err := c.Execute(&r.out, runtime.DeepCopyJSON(params)); err != nil { // a template can change its data
		r.spent, r.base = r.spent+r.run.Steps(), nil // a run that has failed is in no state to go on
		return nil, err
	}
	return &printed{source: source, text: r.out.String(), pieces: piecesOf(source, c.actions, r.marks), isGo: true}, nil
}

func (r *renderer) compile(source string) (*compiled, error) {
	if r.spent > gotemplate.MaxChartSteps {
		return nil, fmt.Errorf("%w: its templates take more than %d steps", gotemplate.ErrLimit, gotemplate.MaxChartSteps)
	}
	if r.base == nil {
		r.run, r.compiled = gotemplate.NewChartRun(), map[string]*compiled{}
		r.base = template.New("").Option(r.options...).Funcs(functions(r.run)).Funcs(template.FuncMap{markFunction: func(action int) string {
			r.marks = append(r.marks, mark{action, r.out.Len()})
			return ""
		}})
	}
	if c := r.compiled[source]; c != nil {
		return c, nil
	}
	c := &compiled{actions: gotemplate.Actions(source)}
	insertions := gotemplate.Limits(source, c.actions)
	for i, action := range c.actions {
		if action.IsClosed() && !action.Defines() {
			insertions = append(insertions, action.Then(fmt.Sprint(markFunction, " ", i)))
		}
	}
	own, err := r.base.Clone()
	if err == nil {
		c.Template, err = own.Option(r.options...).Parse(gotemplate.Limited(source, c.actions, insertions))
	}
	if err != nil {
		return nil, err
	}
	r.compiled[source] = c
	return c, nil
}

var (
	missingKey = regexp.MustCompile(`map has no entry for key "(.*)"`)
	errorPlace = regexp.MustCompile(`^template: :\d+(:\d+)?: (executing "" at <.*?>: )?`)
)

// explain words the failure of a template.
func (s *set) explain(err error, source string, at origin.Finder, e element) *origin.Problem {
	if errors.Is(err, gotemplate.ErrLimit) {
		return new(origin.Omission(at(nil), ledger.NotBuilt, gotemplate.Reason(err), "simplify it"))
	}
	if match := missingKey.FindStringSubmatch(err.Error()); match != nil {
		inTemplate := at(nil)
		if start := strings.Index(source, "."+match[1]); start >= 0 {
			inTemplate = partOf(inTemplate, source, text.Span{Start: start, End: start + 1 + len(match[1])})
		}
		problem := failure(e.blamed(inTemplate), "the template reads %q, which an element lacks, so the whole ApplicationSet stops", match[1])
		if near := text.Nearest(match[1], manifest.Keys(e.params)); near != "" {
			if written, found := e.find(manifest.Path{near}); found {
				written.Others = problem.At.Others
				problem.At, problem.OnKey, problem.Suggestion = written, true, match[1]
			}
		}
		return problem
	}
	cause := errorPlace.ReplaceAllString(gotemplate.WithoutLimits(err.Error()), "")
	return failure(at(nil), "Argo CD cannot render this template: %s", cause)
}
