package diagnostics

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
)

// explainFaults words each reason for which admission refuses the object.
func explainFaults(p *pass) {
	result := p.admitted()
	if result == nil {
		return
	}
	// A misspelled name comes before the complaint that the right one is missing.
	faults := slices.Clone(result.Faults)
	slices.SortStableFunc(faults, func(a, b admission.Fault) int { return absence(a) - absence(b) })
	for _, fault := range faults {
		if fault.Stage != admission.UnknownField && slices.ContainsFunc(p.explained, fault.Path.Overlaps) && absence(fault) > 0 {
			continue
		}
		before := len(p.issues)
		p.explainFault(fault, faults)
		for _, i := range p.issues[before:] {
			p.noteSupplier(i, fault)
		}
	}
}

func absence(f admission.Fault) int {
	if f.Type == field.ErrorTypeRequired || f.IsEmpty() {
		return 1
	}
	return 0
}

func (p *pass) explainFault(fault admission.Fault, all []admission.Fault) {
	switch {
	case p.explainBootstrap(fault), p.explainClassBootstrap(fault):
	case fault.Stage == admission.Limit:
		p.errorf(inputLimit, p.value(fault.Path), "the %s was not checked: %s", p.Kind, fault.Detail)
	case fault.Stage == admission.UnknownField:
		p.explainUnknownField(unknownField, fault.Path)
	case fault.Stage == admission.Webhook:
		p.explainWebhook(fault)
	case fault.IsMissing():
		p.explainMissing(fault, all)
	default:
		p.explainValue(valueRule(fault), fault)
	}
}

// noteSupplier tells the author of a template that its patch comes too late.
func (p *pass) noteSupplier(i *issue, fault admission.Fault) {
	if _, isTemplate := model.RoleOf(p.Group(), p.Kind); !isTemplate || fault.Stage == admission.UnknownField || !fault.Path.Under(model.KeptByPatching[0]) {
		return
	}
	class, operation := p.Supplier(p.Object, fault.Path)
	if operation == nil || len(operation.Target) > len(fault.Path) && absence(fault) == 0 {
		return
	}
	i.adding("; patch %q sets it, but a template is validated as stored, before any patch", operation.Patch.Name).
		relate(valueOf(class, operation.Path.Child("path")), "the patch that sets it")
	if fault.IsMissing() && p.IsLeftToPatch(p.Object, fault.Path) {
		i.adding(", so it passes only if the provider's webhook fills it in").severity = finding.Warning
	}
}

var (
	inBody       = regexp.MustCompile(`^\S* ?in body `)
	plainerWords = strings.NewReplacer("should ", "must ", "be greater than or equal to", "be at least", "cannot be less than or equal to", "must be above",
		"be less than or equal to", "be at most", "at least 1 chars long", "at least 1 character long", " chars long", " characters long",
		"label value must be", "label value, and so", "failed to caculate MachineDeployment replicas value: ", "",
		"a lowercase RFC 1123 subdomain must", "must", "a lowercase RFC 1123 label must", "must", "a valid label must", "must")
	regexAdvice = regexp.MustCompile(`(, regex used for validation is '.*'| \(e\.g\. .*| \(regex used for validation.*)`)
)

// plainly shortens upstream's text to what the author needs.
func plainly(detail string) string {
	detail, _, _ = strings.Cut(detail, "\n") // what follows is a copy of the input
	return strings.TrimSpace(plainerWords.Replace(regexAdvice.ReplaceAllString(inBody.ReplaceAllString(detail, ""), "")))
}

// shown writes a scalar for a message, cut short if it is long.
func shown(value any) string {
	const longest = 60
	written := []rune(manifest.JSON(value))
	if len(written) > longest {
		return string(written[:longest]) + "…"
	}
	return string(written)
}

func isScalar(value any) bool {
	name := manifest.TypeName(value)
	return name != "object" && name != "array" && name != "null"
}

// describe words a fault in an object's value, under the given name for its field.
func describe(name string, fault admission.Fault, root any) string {
	value, _ := manifest.Get(root, fault.Path)
	detail := plainly(fault.Detail)
	if rest, ok := strings.CutPrefix(detail, fault.Path.Last()+" "); ok && startsWithVerb(rest) {
		detail = rest
	}
	switch {
	case fault.Stage == admission.UnknownField:
		return name + " is not a known field"
	case fault.IsMissing() || fault.Type == field.ErrorTypeRequired && detail == "":
		return name + " is required"
	case fault.IsWrongType():
		return name + " must be " + wantedType(fault) + ", but is " + foundType(value)
	case fault.Type == field.ErrorTypeNotSupported:
		return name + " cannot be " + shown(value) + "; " + strings.Replace(detail, "supported values:", "it takes", 1)
	case fault.Type == field.ErrorTypeDuplicate:
		return name + " repeats " + shown(fault.Value)
	case fault.OnKey:
		return "key " + shown(fault.Path.Last()) + " is not valid: " + detail
	case isScalar(value) && (manifest.TypeName(value) != "string" || !strings.Contains(detail, shown(value))):
		name += " " + shown(value)
	}
	if startsWithVerb(detail) {
		return name + " " + detail
	}
	return name + ": " + detail
}

func startsWithVerb(detail string) bool {
	return slices.ContainsFunc([]string{"must ", "cannot ", "can ", "may not "}, func(verb string) bool { return strings.HasPrefix(detail, verb) })
}
