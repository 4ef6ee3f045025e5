package placeholder_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/yamlprocessor"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	values = placeholder.Values{Set: map[string]string{"A": "v1.2.3", "B": "two\nlines", "EMPTY": ""}}
	pieces = []string{
		"${A}", "${ A }", "${B}", "${EMPTY}", "${EMPTY:=x}", "${A:=x}", "${U:=x}", "${U:-x " +
			"y}", "${U=x}", `${U:=""}`, "${U:+x}", "${A:?x}", "${U:=${A}}", "${U:=${V:=z}}",
		"${A#v}", "${A%.*}", "${A:0:2}", "${A/./-}", "${A^^}", "${#A}", "$A", "$(A)", "$$", "$${A}",
		`\${A}`, "$", "{", "}", "a: ", "\n", "é", "# ", "${U}", "${A-d}", "${a.b}", "${}",
	}
)

func byClusterctl(source string) (result string, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("panic")
		}
	}()
	processed, err := yamlprocessor.NewSimpleProcessor().Process([]byte(source), func(name string) (string, error) {
		if value, ok := values.Set[name]; ok {
			return value, nil
		}
		return "", errors.New("not set")
	})
	return string(processed), err
}

func TestSubstitutionEqualsClusterctls(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(1, 0)), 0
	for range 5000 {
		source := ""
		for range 1 + r.IntN(5) {
			source += pieces[r.IntN(len(pieces))]
		}
		ours := placeholder.Expand(source, values)
		refused := slices.ContainsFunc(ours.Uses,
			func(u placeholder.Use) bool { return u.State == placeholder.Invalid || u.State == placeholder.Unknown })
		theirs, err := byClusterctl(source)
		// clusterctl lets a default anywhere in the file excuse the same variable elsewhere, and trims the blanks in an escaped placeholder.
		if refused && err == nil && strings.Contains(source, "${U}") || strings.Contains(source, "$${ A }") {
			continue
		}
		if refused != (err != nil) || !refused && ours.Text != theirs {
			t.Fatalf("%q: we give %q (refused: %t), and clusterctl %q (%v)", source, ours.Text, refused, theirs, err)
		} else if !refused {
			compared++
		}
	}
	if compared < 1000 {
		t.Errorf("only %d texts were compared", compared)
	}
}

func TestStandIns(t *testing.T) {
	expand := func(source string) string { return placeholder.Expand(source, placeholder.Values{}).Text }
	if expand("${X}-a") != expand("${ X }")+"-a" || expand("${X}") == expand("${Y}") {
		t.Error("a stand-in must be the same for one variable, and differ between two")
	}
	if got := placeholder.Restore(expand("${X}-${Y#v}")); got != "${X}-${Y#v}" {
		t.Errorf("restored as %q", got)
	}
	if !placeholder.MayEqual(expand("${X}-md-0"), "dev-md-0") || placeholder.MayEqual(expand("${X}-md-0"), "dev-md-1") {
		t.Error("a name may equal only those that fit around its placeholder")
	}
}

func FuzzExpand(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add("${A:1:-2}${${${")
	f.Fuzz(func(t *testing.T, source string) {
		expansion := placeholder.Expand(source, values)
		var edits []text.Edit
		for _, use := range expansion.Uses {
			edits = append(edits, text.Edit{Span: use.Source, Text: use.Expanded.In(expansion.Text)})
			if use.Expanded.Start < use.Expanded.End && !expansion.SourceSpan(use.Expanded).Covers(use.Source) {
				t.Errorf("%v maps back to %v", use, expansion.SourceSpan(use.Expanded))
			}
		}
		if rebuilt, err := text.Apply(source, edits); err != nil || rebuilt != expansion.Text {
			t.Errorf("the uses give %q (%v), not %q", rebuilt, err, expansion.Text)
		}
		for offset := range len(expansion.Text) + 1 {
			if span := expansion.SourceSpan(text.At(offset)); span.Start < 0 || span.End > len(source) {
				t.Errorf("offset %d maps to %v, outside the source", offset, span)
			}
		}
	})
}
