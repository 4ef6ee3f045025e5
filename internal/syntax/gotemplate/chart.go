package gotemplate

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// The limits on one run of a chart. Charts merge and print whole trees of values, so these are above a patch's.
const (
	// MaxChartSteps limits the work of the run.
	MaxChartSteps = 30_000_000
	maxChartValue = 4 << 20
	// maxChartText counts what a named template prints again in each that includes it, since each keeps a copy.
	maxChartText = 64 << 20
	// maxChartBuilt adds up all that functions return, since a template may keep all of it.
	maxChartBuilt = 192 << 20
	maxChartDepth = 200
)

// These turn a chart's work into steps.
const (
	// stepsPerChartCall stands for the operands and the conditions around a call too, which are not counted one by one.
	stepsPerChartCall = 40
	// stepsPerTemplate is the work of a call of tpl, which copies every named template.
	stepsPerTemplate = 1000
)

// chartFunctions are those of Sprig's and Go's that can do much work, or that differ from run to run.
var chartFunctions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	maps.Copy(all, functions())
	// Helm takes these away, or has its own.
	for _, name := range []string{"env", "expandenv", "getHostByName", "fail"} {
		delete(all, name)
	}
	maps.DeleteFunc(all, func(name string, _ any) bool { return lookups[name] || argumentGuards[name] != "" })
	return all
})

var (
	random = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "uuidv4",
		"date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone", "unixEpoch"}
	// fixedNow is what a chart takes for the time. What the date functions make of it is unknown.
	fixedNow = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// ChartRun counts the work of one run of templates that are Limited, and stops it at a limit.
type ChartRun struct {
	meter
	text, depth int
}

// NewChartRun starts a run.
func NewChartRun() *ChartRun { return &ChartRun{meter: newMeter(MaxChartSteps, maxChartDuration)} }

// Steps returns the work that has been done.
func (r *ChartRun) Steps() int { return r.steps }

// IsBetweenTemplates reports whether no text that is Limited is running.
func (r *ChartRun) IsBetweenTemplates() bool { return r.depth == 0 }

// Functions returns those that the run's templates need. They take the place of Helm's.
func (r *ChartRun) Functions() template.FuncMap {
	g := guard{meter: &r.meter, largest: maxChartValue, callSteps: stepsPerChartCall, isForChart: true}
	bound := make(template.FuncMap, len(chartFunctions()))
	for name, function := range chartFunctions() {
		bound[name] = g.wrap(name, function)
	}
	for _, name := range slices.Concat(random, manifest.Keys(unrepeatable)) {
		standIn := placeholder.StandIn("<" + name + ">")
		bound[name] = func(...any) string { return standIn }
		if strings.HasPrefix(name, "gen") && name != "genPrivateKey" {
			bound[name] = func(...any) map[string]any { return map[string]any{"Cert": standIn, "Key": standIn} }
		}
	}
	maps.Copy(bound, g.comparisons())
	maps.Copy(bound, template.FuncMap{
		"now":         func() time.Time { return fixedNow },
		enterFunction: r.enter,
		leaveFunction: func(levels int) string {
			r.depth -= levels
			return ""
		},
		stepFunction:    r.pass,
		printFunction:   r.print,
		measureFunction: func(value any) any { return g.built(value) },
		encodeFunction:  func(value any) any { return g.encoded(value) },
		jsonFunction:    func(source string) string { return g.decoded(source) },
		yamlFunction: func(source string) string {
			g.refuseIf(ExpandsTooFar(g.decoded(source)), "fromYaml")
			return source
		},
		tomlFunction: func(source string) string {
			// The parser copies the path of each table, which may be as long as the text.
			nesting := strings.Count(source, ".") + strings.Count(source, "[") + strings.Count(source, "{")
			g.pay(nesting * nesting / 4)
			return g.decoded(source)
		},
		limitFunction: func(source string) string {
			g.pay(len(source) + stepsPerTemplate)
			actions := Actions(source)
			return Limited(source, actions, Limits(source, actions))
		},
	})
	return bound
}

func (r *ChartRun) enter(steps, text, levels int) (string, error) {
	if r.depth += levels; r.depth > maxChartDepth {
		return "", pastLimit("its templates call each other more than %d levels deep", maxChartDepth)
	}
	return r.pass(steps, text)
}

func (r *ChartRun) pass(steps, text int) (string, error) {
	if r.text += text; r.text > maxChartText {
		return "", pastLimit("it prints more than %d MiB", maxChartText>>20)
	}
	return "", r.spend(stepsPerChartCall + steps)
}

func (r *ChartRun) print(value any) (any, error) {
	printed := measureUpTo(reflect.ValueOf(value), maxChartValue)
	if _, isString := value.(string); !isString && printed.total() > maxChartValue {
		return nil, pastLimit("it prints a value of more than %d MiB, or one that holds itself", maxChartValue>>20)
	}
	_, err := r.pass(printed.steps(), printed.total())
	return value, err
}

// ExpandsTooFar reports whether the aliases of a YAML text make more of it than one value of a chart may hold.
// Helm would write out each of them.
func ExpandsTooFar(source string) bool {
	if !strings.Contains(source, "&") || !strings.Contains(source, "*") {
		return false
	}
	sizes, limit := map[*yaml.Node]int{}, maxChartValue+len(source)
	var sizeOf func(node *yaml.Node) int
	sizeOf = func(node *yaml.Node) int {
		const bytesPerNode = 16
		if node.Alias != nil {
			return sizes[node.Alias] // an anchor comes before its aliases
		}
		size := len(node.Value)
		for _, child := range node.Content {
			if size = min(size+sizeOf(child), limit+1); child.Alias != nil || len(child.Content) > 0 {
				size += bytesPerNode
			}
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size
	}
	total := 0
	for decoder := yaml.NewDecoder(strings.NewReader(source)); total <= limit; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break
		}
		total += sizeOf(&document)
	}
	return total > limit
}
