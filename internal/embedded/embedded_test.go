package embedded

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var reads atomic.Int32

type counted struct{ Source string }

func (c counted) Read() Reading {
	if reads.Add(1); c.Source == "crash" {
		panic("the text was " + c.Source)
	}
	return ReadBy("the test")
}

func TestEqualTextsAreReadOnce(t *testing.T) {
	readings.recent, readings.older = nil, nil
	before := reads.Load()
	for _, source := range []string{"a", "b", "a", "a"} {
		Judge(counted{source})
	}
	if got := reads.Load() - before; got != 2 {
		t.Errorf("two texts were read %d times", got)
	}
}

func TestPanicCostsOneText(t *testing.T) {
	if got := Judge(counted{"crash"}).Outcome; got.Reason != ledger.EmbeddedText || strings.Contains(got.Detail, "the text was") {
		t.Errorf("a crash ended as %+v", got)
	}
	if got := Judge(counted{"next"}).Outcome; !got.IsChecked() {
		t.Errorf("the next text ended as %+v", got)
	}
}

func TestHoleHidesOnlyWhatDependsOnIt(t *testing.T) {
	for source, want := range map[string]string{
		"a: [${X}, $(Y)]\nb: {{ c }}\n":         "sound",
		"a: $X\nb: 1\n  c: 2\n":                 "fault",
		"a: $X\n  c: 2\n":                       "gap",
		"a:\n$LINES\n    b: 1\n  c: 2\n":        "gap",
		"$LINES\na: 1\nb: 2\n  c: 3\n":          "fault",
		"a: |\n  ${FIRST_LINE}\n  b\nc: ${D}\n": "sound",
	} {
		_, r := ParseYAML(source, FileContent, "it")
		if got := map[[2]bool]string{{}: "sound", {true}: "fault",
			{false, true}: "gap"}[[2]bool{r.Faults != nil, r.Outcome.IsSkipped()}]; got != want {
			t.Errorf("%q is a %s, want %s", source, got, want)
		}
	}
}

func TestFaultOfOneBranchIsNotCertain(t *testing.T) {
	const source = "{{ .a }} both {{- if .b }} one {{- end }}"
	r := ReadOutputs(GoTemplate(source, "a long word"), func(printed string) (r Reading) {
		for _, word := range []string{"both", "one"} {
			if at := strings.Index(printed, word); at >= 0 {
				r.Add(AddOn, text.Span{Start: at, End: at + len(word)}, "%s", word).IsRefusal = true
			}
		}
		return r
	})
	for _, f := range r.Faults {
		if f.Span.In(source) != f.Message || f.IsRefusal != (f.Message == "both") {
			t.Errorf("%+v is at %q", f, f.Span.In(source))
		}
	}
	if len(r.Faults) != 2 {
		t.Errorf("got %d faults", len(r.Faults))
	}
}
