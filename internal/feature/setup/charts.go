package setup

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// candidate is a release that the configuration may get. Its paths are absolute.
type candidate struct {
	config.Chart
	// place is where it is stated, or "" for a guess.
	place string
}

// addCharts gives releases to the charts that nothing installs yet. Those of Flux and Argo CD are found without configuration.
func (s *survey) addCharts() {
	var charts []string
	for _, unit := range s.units.Builds() {
		if dir := filepath.Dir(unit.File.Path); unit.IsExample() && !slices.Contains(charts, dir) {
			charts = append(charts, dir)
		}
	}
	for _, chart := range s.written.Charts {
		if dir := s.written.Resolve(chart.Path); chart.Path != "" && !slices.Contains(charts, dir) {
			charts = append(charts, dir)
		}
	}
	if charts == nil {
		return
	}
	stated := s.inHelmfiles(charts)
	candidates := append(stated, s.guessReleases(charts, stated)...)
	before := s.After
	s.tryGuesses(candidates)
	for _, c := range candidates {
		setting := Setting{Key: "charts", Value: s.describe(c), Reason: c.place + " says so"}
		if c.place == "" {
			setting.Reason, setting.IsGuess = "the keys of those values are the chart's", true
		}
		if c.Partial {
			setting.Reason += "; they lack some that it requires, and so are marked as partial"
		}
		s.append(setting, s.entryOf(c))
	}
	if s.After != before {
		s.units = s.under(s.After)
	}
}

func (s *survey) describe(c candidate) string {
	var values []string
	for _, path := range c.Values {
		values = append(values, s.nameOf(path))
	}
	return s.nameOf(c.Path) + " with " + cmp.Or(strings.Join(values, " and "), "its defaults")
}

func (s *survey) entryOf(c candidate) manifest.Fields {
	entry := manifest.Fields{{Key: "path", Value: s.nameOf(c.Path)}, {Key: "release", Value: c.Release}}
	if c.Namespace != "" {
		entry = append(entry, manifest.Field{Key: "namespace", Value: c.Namespace})
	}
	values := []any{}
	for _, path := range c.Values {
		values = append(values, s.nameOf(path))
	}
	if entry = append(entry, manifest.Field{Key: "values", Value: values}); c.Partial {
		entry = append(entry, manifest.Field{Key: "partial", Value: true})
	}
	return entry
}

// tryGuesses marks the guesses that lack values, and names those that draw errors all the same. They stay, since values that are left
// out would never be checked.
func (s *survey) tryGuesses(candidates []candidate) {
	faulty := map[string][]string{}
	for i, c := range candidates {
		if c.place != "" {
			continue
		}
		errors := s.errorsWith(c)
		if c.Partial = true; errors > 0 {
			if fewer := s.errorsWith(c); fewer < errors {
				candidates[i], errors = c, fewer
			}
		}
		if errors > 0 {
			faulty[c.Path] = append(faulty[c.Path], s.nameOf(c.Values[len(c.Values)-1]))
		}
	}
	for _, chart := range manifest.Keys(faulty) {
		s.note("%s draws errors with the values in %s; `capi-ls check` shows them. If those are only part of a release's values, "+
			"add the other files to its entry under charts", s.nameOf(chart), text.List(faulty[chart], 3))
	}
}

func (s *survey) errorsWith(c candidate) int {
	content, err := config.Append(config.WithVersion(""), manifest.P("charts"), s.entryOf(c))
	if err != nil || s.ctx.Err() != nil {
		return 0
	}
	units := s.under(content)
	return s.errorsIn(units, slices.DeleteFunc(slices.Clone(units.Files()), func(file *workspace.File) bool {
		return !workspace.Within([]string{c.Path}, file.Path) && !slices.Contains(c.Values, file.Path)
	}))
}

var helmfileName = regexp.MustCompile(`(^|/)helmfile(\.d/[^/]+|[^/]*)\.ya?ml$`)

// inHelmfiles returns the releases of some charts whose values are all in plain files.
func (s *survey) inHelmfiles(charts []string) (found []candidate) {
	for _, file := range s.workspace.Files() {
		if !helmfileName.MatchString(filepath.ToSlash(file.Path)) {
			continue
		}
		file = file.WithText()
		resolve := func(path string) string { return filepath.Join(filepath.Dir(file.Path), filepath.FromSlash(path)) }
		for _, document := range manifest.ParseToLocate(file.Text, placeholder.Values{Verbatim: true}).Documents {
			for _, path := range manifest.Expand(document.Value, manifest.P("releases.*")) {
				entry := manifest.Map(document.Value, path)
				c := candidate{place: s.lineOf(file, document.Locate(path).ValueSpan().Start)}
				c.Path, c.Release, c.Namespace = resolve(stringAt(entry, "chart")), stringAt(entry, "name"), stringAt(entry, "namespace")
				isPlain := entry["set"] == nil && entry["secrets"] == nil && !strings.Contains(manifest.JSON(entry), "{{")
				for _, values := range manifest.List(entry, manifest.P("values")) {
					c.Values = append(c.Values, resolve(manifest.String(values, nil)))
					isPlain = isPlain && s.workspace.File(c.Values[len(c.Values)-1]) != nil
				}
				isConfigured := func(other config.Chart) bool { return other.Release == c.Release && other.Namespace == c.Namespace }
				if !slices.Contains(charts, c.Path) || slices.ContainsFunc(s.written.Charts, isConfigured) {
					continue
				}
				if isPlain {
					found = append(found, c)
				} else {
					s.note("the release at %s has values that are not in plain files, so it is not taken as stated", c.place)
				}
			}
		}
	}
	return found
}

// sharedLayer matches the names of the values that several releases start from.
var sharedLayer = regexp.MustCompile(`(?i)(^|[._-])(common|base|defaults?|shared|global)[._-]`)

// guessReleases makes a release of each values file that fits one chart, over the shared ones in its folder and above.
func (s *survey) guessReleases(charts []string, stated []candidate) (found []candidate) {
	layers := map[string][]string{}
	for _, file := range s.workspace.Files() {
		chart := s.chartFor(file, charts)
		isTaken := slices.ContainsFunc(stated, func(c candidate) bool { return slices.Contains(c.Values, file.Path) }) ||
			slices.ContainsFunc(s.units.BuildsWith(file.Path), func(unit *build.Unit) bool { return !unit.IsExample() })
		switch {
		case chart == "":
		case sharedLayer.MatchString(filepath.Base(file.Path)):
			layers[chart] = append(layers[chart], file.Path)
		case !isTaken:
			found = append(found, candidate{Chart: config.Chart{Path: chart, Release: releaseName(file.Path), Values: []string{file.Path}}})
		}
	}
	for i, c := range found {
		above := slices.DeleteFunc(slices.Clone(layers[c.Path]), func(layer string) bool {
			return !workspace.Within([]string{filepath.Dir(layer)}, c.Values[0])
		})
		slices.SortStableFunc(above, func(a, b string) int { return len(filepath.Dir(a)) - len(filepath.Dir(b)) })
		found[i].Values = append(above, c.Values...)
	}
	return found
}

// chartFor returns the one chart whose values have all the keys at the top of a file, or "".
func (s *survey) chartFor(file *workspace.File, charts []string) string {
	dir, name := filepath.Dir(file.Path), s.nameOf(file.Path)
	isChartsOwn := filepath.Base(name) == "values.yaml" && s.workspace.File(filepath.Join(dir, workspace.ChartFile)) != nil
	if file.IsParsed() || file.Tool != "" || file.EncryptedBy != "" || s.units.ChartOf(file.Path) != "" || isChartsOwn ||
		notValues.MatchString(name) {
		return ""
	}
	keys := topKeys(file)
	if len(keys) == 0 || len(keys) == 1 && !strings.Contains(name, "values") {
		return ""
	}
	fitting := slices.DeleteFunc(slices.Clone(charts), func(chart string) bool {
		own := topKeys(s.workspace.File(filepath.Join(chart, "values.yaml")))
		return slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(own, key) })
	})
	if i := slices.IndexFunc(fitting, func(chart string) bool { return workspace.Within([]string{chart}, file.Path) }); i >= 0 {
		return fitting[i]
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return ""
}

// notValues matches what is no release's values: CRDs, the inputs of tests, and files that are not YAML.
var notValues = regexp.MustCompile(`(^|/)(ci|tests?|testdata|crds)/|\.(json|tpl)$`)

type keysAtTop []string

func topKeys(file *workspace.File) []string {
	if file == nil {
		return nil
	}
	return workspace.Derive(file, func(file *workspace.File) keysAtTop {
		value, _ := manifest.ParseValue(manifest.FirstDocument(strings.TrimPrefix(file.Text, text.BOM))) // a broken file has no keys
		return manifest.Keys(manifest.Map(value, nil))
	})
}

var notInName = regexp.MustCompile(`(values|[^a-z0-9])+`)

// releaseName names a release after its values file, or after the folder of one that is only called values.
func releaseName(path string) string {
	clean := func(name string) string {
		return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	}
	return cmp.Or(clean(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), clean(filepath.Base(filepath.Dir(path))), "release")
}
