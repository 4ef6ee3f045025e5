package node

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/addon"
	"github.com/capi-ls/capi-ls/internal/embedded/outline"
	"github.com/capi-ls/capi-ls/internal/embedded/talos"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// judgedText is a text inside an object, and what its consumer makes of it. The paths of its faults start at the object.
type judgedText struct {
	Traced
	embedded.Reading
	// step is the place of a generated object among its trial's steps.
	step int
}

// textsOf returns those of the object, of all that it generates, and of the resources that it applies.
var textsOf = rule.Once(func(p *rule.Pass) (texts []judgedText) {
	add := func(object Traced, step int, readings []embedded.Reading) {
		for _, reading := range readings {
			texts = append(texts, judgedText{object, reading, step})
		}
	}
	for _, n := range Of(p) {
		add(n.Traced, n.step, n.readTexts(p))
	}
	add(AsWritten(p.Object), 0, readFields(p, AsWritten(p.Object), p.Object.Kind))
	for _, t := range subject.TrialsOf(p) {
		for index, object := range t.Objects {
			if !object.Empty {
				add(AsGenerated(t, object), len(t.Events)+index, readFields(p, AsGenerated(t, object), object.Kind()))
			}
		}
	}
	return append(texts, readResources(p)...)
})

// AccountOf returns how the reading of each text has ended.
func AccountOf(p *rule.Pass) ledger.Account {
	account := ledger.Open(ledger.Object)
	account.Close(ledger.Judged("the readers of its texts"), ledger.Node)
	for _, t := range textsOf(p) {
		if t.Trial == nil || t.Trial.Cluster != nil { // a made-up Cluster is nothing that the repository deploys
			text := ledger.Open(ledger.Embedded)
			text.Close(t.Outcome, ledger.Node)
			account.Include(text)
		}
	}
	return account
}

// Faults makes the check that reports one sort of fault in texts.
func Faults(topic embedded.Topic) rule.Check {
	return func(p *rule.Pass) {
		for _, t := range textsOf(p) {
			for _, fault := range t.Faults {
				if fault.Topic == topic && !t.isUnrendered(fault) {
					t.report(p, fault)
				}
			}
		}
	}
}

// isUnrendered reports whether Jinja fails on a Go template that was meant for a class. The rule template-in-value says that better.
func (t judgedText) isUnrendered(fault embedded.Fault) bool {
	if fault.Topic != embedded.Jinja {
		return false
	} else if t.Generated != nil {
		if write := t.Generated.Writer(t.Generated.ToTemplate(fault.Path)); write != nil {
			return subject.UnrenderedIn(t.Trial.Class, write.Operation) != nil
		}
	}
	isInTemplate := t.Generated != nil || fault.Path.Under(contract.TemplateSpec)
	return isInTemplate && strings.Contains(t.word(Spot{Path: fault.Path, Inside: fault.Span}), ".builtin.")
}

func (t judgedText) report(p *rule.Pass, fault embedded.Fault) {
	// A template may hold a filler for a text that a patch replaces. The class's Clusters show the real one.
	var replacer *model.Operation
	if _, isTemplate := p.TemplateRole(); isTemplate && t.Written == p.Object {
		if _, operation := p.Supplier(p.Object, fault.Path); operation != nil && fault.Path.Under(operation.Target) &&
			!manifest.IsIndex(operation.Target.Last()) {
			replacer = operation
		}
	}
	if replacer != nil && replacer.Patch.EnabledIf == "" {
		return
	}
	spot := Spot{Path: fault.Path, onKey: fault.OnKey, Inside: fault.Span}
	i := ReportIn(p.Reporter, t.Traced, spot, fault.Instead, "%s", fault.Message).As(finding.Warning)
	if replacer != nil {
		i.Adding(", unless patch %q is enabled", replacer.Patch.Name)
	} else if fault.IsRefusal {
		i.As(finding.Error)
	}
	if i.At.Inside != nil { // one string may have the same mistake twice
		i.About(i.At.Path.Child(strconv.Itoa(i.At.Inside.Start)))
	}
	if t.Trial != nil {
		t.Trial.Complete(i, t.step, true)
	} else if t.Written != p.Object {
		i.Relate(rule.NameOf(p.Object), "the %s that applies it", p.Object.Kind).Applier = p.Object
	}
}

// judgeAt judges a text, and makes the paths of its faults start at the object.
func judgeAt(at manifest.Path, text embedded.Text) (r embedded.Reading) {
	r.Include(at, embedded.Judge(text))
	return r
}

// elsewhere is a text that the check of another object answers for, or whose gap the topology's stage has.
var elsewhere = embedded.Reading{Outcome: ledger.Exempt(ledger.Elsewhere)}

// formats makes a text of a field's value, by the name that a provider's data has for its format. isWhole is false if something
// unseen may add to the value.
var formats = map[string]func(field model.TextField, value any, isWhole bool) embedded.Text{
	TalosFormat: func(_ model.TextField, value any, isWhole bool) embedded.Text {
		var spec talos.Spec
		if embedded.Convert(value, &spec); !isWhole || hasUnknownList(value) {
			return talos.Patches(spec)
		}
		return spec
	},
	TalosPatchesFormat: func(_ model.TextField, value any, _ bool) embedded.Text {
		var patches talos.LaterPatches
		embedded.Convert(value, &patches)
		return patches
	},
	"helm-values": func(_ model.TextField, value any, _ bool) embedded.Text {
		return addon.Values{Source: manifest.String(value, nil)}
	},
	"helm-values-template": func(_ model.TextField, value any, _ bool) embedded.Text {
		return addon.Values{Source: manifest.String(value, nil), IsTemplate: true}
	},
	OutlineFormat: func(field model.TextField, value any, _ bool) embedded.Text {
		return outline.Config{Program: field.Program, Outline: field.Provider.Outline(field.Program), Value: manifest.Map(value, nil)}
	},
}

// The formats that the editor knows too.
const (
	TalosFormat        = "talos"
	TalosPatchesFormat = "talos-patches"
	OutlineFormat      = "outline"
)

// hasUnknownList reports whether a placeholder stands for a list of Talos patches, or for an operation.
func hasUnknownList(spec any) bool {
	paths := append(manifest.Expand(spec, manifest.P("configPatches.*")), manifest.P("configPatches"), manifest.P("strategicPatches"))
	return slices.ContainsFunc(paths, func(path manifest.Path) bool { return manifest.String(spec, path) != "" })
}

// readFields judges the fields that a provider's data names.
func readFields(p *rule.Pass, object Traced, kind string) (readings []embedded.Reading) {
	for _, field := range model.TextFields(kind) {
		// A class may still add to its template, and the trials of that class judge the result.
		isPatchable := object.Written != nil && mayBePatched(p)
		for _, at := range manifest.Expand(object.Value, field.Pattern) {
			if value, _ := manifest.Get(object.Value, at); value != nil &&
				(object.Written != nil || field.Format == TalosFormat || object.IsOwn(at)) {
				readings = append(readings, judgeAt(at, formats[field.Format](field, value, object.IsWholeAt(at) && !isPatchable)))
			}
		}
	}
	return readings
}

// mayBePatched reports whether the object is a template of a class.
func mayBePatched(p *rule.Pass) bool {
	role, isTemplate := p.TemplateRole()
	return isTemplate && (role == model.ControlPlane || p.Referrers(p.Object, "ClusterClass") != nil)
}
