package admission

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This is the only file that reads the English of Cluster API and of the API server. Everything else goes by a fault's Code.

// Code says what kind of fault upstream has reported.
type Code int

// The codes. Where one has arguments, they are in Fault.Args.
const (
	// Unrecognised is any other fault. Its text is upstream's own.
	Unrecognised Code = iota

	WrongType    // the type that is wanted, or several with commas
	TooFewKeys   // the least number
	TooFewItems  // the least number
	ZeroValue    // a string that is empty, perhaps only because Go's types have made an absent one so
	EmptySection // a mapping or a selector that must have something in it
	NotUnique
	NotAVersion
	NotAnInteger
	NotIntOrPercent
	NotADuration
	FeatureDisabled

	ClusterNamesDiffer
	TimeoutsDiffer
	LabelsMissSelector
	SelectsOtherCluster
	NeedsOtherField // the field is wrong only because another, elsewhere in the object, is absent
	TooFewReplicas

	SelectorMatchesNothing // of a patch
	TemplateSyntax         // the parser's reason
	PatchReadsUndeclared
	VariableUndeclared
	VariableRequired     // the variable
	VariableUnknownField // the paths of the fields in the value
	UnknownWorkerClass
	VersionNotInClass

	Immutable
	SkipsMinorVersion // the old version and the new
	InUse
)

// pattern recognises one kind of fault. The field and the error's type narrow it first, so that a phrase which two messages share
// cannot confuse them. An empty condition holds for every fault.
type pattern struct {
	code   Code
	stages []Stage
	// field is a pattern for the end of the fault's path in v1beta2, and under is one for its start.
	field, under string
	errorType    field.ErrorType
	// text is a regular expression, whose groups become the fault's arguments.
	text string
}

var (
	byWebhook = []Stage{Webhook}
	// The Cluster's webhook checks the values of variables with the API server's validator, and passes on its messages.
	byValidator = []Stage{Schema, Webhook}
)

const (
	invalid   = field.ErrorTypeInvalid
	required  = field.ErrorTypeRequired
	forbidden = field.ErrorTypeForbidden
)

// patterns are tried in order.
var patterns = []pattern{
	{code: WrongType, stages: byValidator, text: `must be of type ((?:string|integer|number|boolean|object|array)(?:,\w+)*)(?::|$)`},
	{code: TooFewKeys, stages: byValidator, text: `should have at least (\d+) properties$`},
	{code: TooFewItems, stages: byValidator, text: `should have at least (\d+) items$`},
	{code: ZeroValue, stages: byValidator, text: `should be at least 1 chars long$`},
	{code: NotADuration, stages: []Stage{Conversion}, text: `duration`},

	{code: FeatureDisabled, stages: byWebhook, errorType: forbidden, text: `feature (?:flag|gate)`},
	{code: Immutable, stages: []Stage{Rule, Webhook}, text: `immutable|cannot be modified`},
	{code: InUse, stages: byWebhook, text: `used by Cluster`},
	{code: SkipsMinorVersion, stages: byWebhook, field: "topology.version", text: `cannot be increased from "(.*)" to "(.*)"`},

	{code: ClusterNamesDiffer, stages: byWebhook, field: "spec.clusterName", errorType: invalid, text: `same value`},
	{code: TimeoutsDiffer, stages: byWebhook, field: "timeouts.controlPlaneComponentHealthCheckSeconds", text: `same value`},
	{code: LabelsMissSelector, stages: byWebhook, field: "spec.template.metadata.labels", text: `^must match spec\.selector`},
	{code: SelectsOtherCluster, stages: byWebhook, field: "spec.selector", errorType: invalid, text: `cluster selector`},
	{code: TooFewReplicas, stages: byWebhook, field: "strategy.rollingUpdate", errorType: required, text: `replica count`},
	{code: NeedsOtherField, stages: byWebhook, field: "controlPlane.healthCheck", errorType: forbidden, text: `machineInfrastructure`},
	{code: NeedsOtherField, stages: byWebhook, field: "spec", errorType: forbidden, text: `^one of .* must be set$`},
	{code: NeedsOtherField, stages: byWebhook, field: "format", errorType: invalid, text: `^must be set to`},

	{code: SelectorMatchesNothing, stages: byWebhook, under: "spec.patches.*.definitions.*.selector"},
	{code: TemplateSyntax, stages: byWebhook, under: "spec.patches", text: `^template can not be parsed: template: [^:]*:\d+: (.*)`},
	{code: PatchReadsUndeclared, stages: byWebhook, field: "valueFrom.variable", errorType: invalid, text: `cannot be found$`},
	{code: VariableUndeclared, stages: byWebhook, under: "spec.topology", errorType: invalid, text: `^variable is not defined`},
	{code: VariableRequired, stages: byWebhook, field: "topology.variables", errorType: required, text: `^required variable "(.*)"`},
	{code: VariableUnknownField, stages: byWebhook, under: "spec.topology", text: `^failed validation: "(.*)" field\(s\) are not`},
	{code: UnknownWorkerClass, stages: byWebhook, field: "class", errorType: invalid, text: `does not exist in ClusterClass`},
	{code: VersionNotInClass, stages: byWebhook, field: "topology.version", text: `versions defined in the ClusterClass`},

	{code: NotAVersion, stages: byWebhook, errorType: invalid, text: `must be a valid semantic version$`},
	{code: NotIntOrPercent, stages: byWebhook, errorType: invalid, text: `either an int or a percentage`},
	{code: NotAnInteger, stages: byWebhook, under: "metadata.annotations", text: `strconv\.Parse`},
	{code: ZeroValue, stages: byWebhook, text: `^(?:template \w+ must be (?:defined|of form)|(?:classRef.name )?cannot be empty)`},
	{code: EmptySection, stages: byWebhook, text: `must not be empty|must specify non-empty`},
	{code: NotUnique, stages: []Stage{Rule, Webhook}, text: `unique`},
}

func (p pattern) fits(f *Fault, path manifest.Path) bool {
	end := manifest.P(p.field)
	return slices.Contains(p.stages, f.Stage) && (p.errorType == "" || p.errorType == f.Type) &&
		path.Under(manifest.P(p.under)) && len(path) >= len(end) && path[len(path)-len(end):].Equal(end)
}

// recognise gives a fault its code, its arguments and its text. path is where upstream says that the fault is, in v1beta2.
func (f *Fault) recognise(path manifest.Path, message string) {
	for _, p := range patterns {
		if !p.fits(f, path) {
			continue
		}
		if match := compiled(p.text).FindStringSubmatch(message); match != nil {
			f.Code, f.Args = p.code, match[1:]
			break
		}
	}
	if f.Code == VariableUnknownField {
		f.Args = strings.Split(f.Args[0], ",")
		for i, name := range f.Args {
			f.Args[i] = strings.TrimPrefix(name, "variableValue")
		}
	}
	f.Text = shortened(message)
}

var expressions sync.Map

// compiled puts off compiling an expression until a fault needs it, since most runs have none.
func compiled(expression string) *regexp.Regexp {
	known, ok := expressions.Load(expression)
	if !ok {
		known, _ = expressions.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return known.(*regexp.Regexp)
}

const (
	// validatorPrefix opens each message of the OpenAPI validator. The Cluster's webhook cuts it off for the values of variables.
	validatorPrefix = `^(\S* ?in body )?should |^\S* ?in body `
	// templateFrame is how Go's text/template names a place, which means nothing to the author of a manifest.
	templateFrame = `template: [^:]*:(\d+:)+ (executing "[^"]*" )?`
	regexAdvice   = `(, regex used for validation is '.*'| \(e\.g\. .*| \(regex used for validation.*)`
	// inputCopy is where a message goes on to quote its whole input.
	inputCopy = `(?s)\n.*`
)

var (
	validatorWords = strings.NewReplacer(
		"should ", "must ", "be greater than or equal to", "be at least", "be less than or equal to", "be at most",
		"at least 1 chars long", "at least 1 character long", " chars long", " characters long")
	stockPhrases = strings.NewReplacer(
		"cannot be less than or equal to", "must be above", "must be greater than or equal to", "must be at least",
		"label value must be", "label value, and so", "supported values:", "it takes",
		"failed to caculate MachineDeployment replicas value: ", "",
		"a lowercase RFC 1123 subdomain must", "must", "a lowercase RFC 1123 label must", "must", "a valid label must", "must")
)

// shortened takes the stock phrases of Kubernetes' and Go's libraries out of a message. Any other words stay as they are.
func shortened(message string) string {
	if prefix := compiled(validatorPrefix).FindString(message); prefix != "" {
		message = validatorWords.Replace(message[len(strings.TrimSuffix(prefix, "should ")):])
	}
	for _, noise := range []string{inputCopy, templateFrame, regexAdvice} {
		message = compiled(noise).ReplaceAllString(message, "")
	}
	return strings.TrimSpace(stockPhrases.Replace(message))
}

// Plain returns the message of an error from Cluster API's code without the stock phrases of its libraries.
func Plain(err error) string { return shortened(err.Error()) }

// Predicate returns the fault's text as the rest of a sentence about its field, such as "must be at least 1", if it reads as one.
func (f Fault) Predicate() (string, bool) {
	rest := strings.TrimPrefix(f.Text, f.Path.Last()+" ")
	verbs := []string{"must ", "should ", "cannot ", "can ", "may not "}
	return rest, slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(rest, verb) })
}

// withFieldsRenamed returns a text with each field that it names by its path put through rename.
func withFieldsRenamed(text string, rename func(dotted string) string) string {
	return compiled(`\bspec(\.[A-Za-z]+)+`).ReplaceAllStringFunc(text, rename)
}

// fieldInMessage returns the field of one of the validator's errors that name it only in their text, or "".
func fieldInMessage(message string) string {
	if _, name, found := strings.Cut(message, " in "); found && strings.HasPrefix(message, "Checked value") {
		return name // a number out of its format's range
	}
	if strings.HasPrefix(message, `"`) {
		return strings.Split(message, `"`)[1] // anyOf, oneOf and not
	}
	return ""
}

// annotationInMessage returns the one of some annotations that a message quotes, or "".
func annotationInMessage(message string, annotations map[string]string) string {
	for _, key := range manifest.Keys(annotations) {
		if strings.Contains(message, strconv.Quote(key)) {
			return key
		}
	}
	return ""
}

// splitMessage undoes field.Error's formatting, `Invalid value: VALUE: DETAIL`, which is all that a webhook's answer holds.
func splitMessage(errorType field.ErrorType, message string) (value any, detail string) {
	rest, found := strings.CutPrefix(message, errorType.String())
	if !found {
		return nil, message
	}
	rest = strings.TrimPrefix(rest, ": ")
	if slices.Contains([]field.ErrorType{required, forbidden, field.ErrorTypeTooLong, field.ErrorTypeInternal}, errorType) {
		return nil, rest
	}
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ = strconv.Unquote(quoted)
		rest = rest[len(quoted):]
	} else if decoder := json.NewDecoder(strings.NewReader(rest)); decoder.Decode(&value) == nil {
		rest = rest[decoder.InputOffset():]
	}
	return value, strings.TrimSpace(strings.TrimPrefix(rest, ":"))
}
