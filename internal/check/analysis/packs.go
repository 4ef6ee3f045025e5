package analysis

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// PackMistake is a mistake in one of the team's own packs, at its place in the text.
type PackMistake struct {
	provider.Mistake
	Source *workspace.File
	Span   text.Span
}

// PackMistakes holds the team's packs against the CRDs in force.
func (a *Analysis) PackMistakes() (found []PackMistake) {
	for _, own := range a.Config.OwnPacks {
		key := contentKey{a.Target, digest.Of(own.File)}
		mistakes := a.cache.mistakes.get(key, func() []provider.Mistake { return provider.Mistakes(own, a.Target.Catalog) })
		if len(mistakes) == 0 {
			continue
		}
		file := cmp.Or(a.Read(a.Config.Resolve(own.File)), workspace.Unread(a.Config.Resolve(own.File)))
		documents := manifest.ParseToLocate(file.Text, placeholder.Values{Verbatim: true}).Documents
		at := slices.IndexFunc(documents, func(d *manifest.Document) bool { return d.Value != nil })
		for _, mistake := range mistakes {
			located := PackMistake{Mistake: mistake, Source: file}
			if at >= 0 { // an editor's text may be newer than the pack in force
				located.Span = spanOf(mistake, documents[at].Locate(mistake.Entry), file.Text)
			}
			found = append(found, located)
		}
	}
	return found
}

// spanOf narrows the place of a mistake to the wrong name, in the key or in its value.
func spanOf(mistake provider.Mistake, at manifest.Location, source string) text.Span {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(mistake.Written) + `\b`)
	if !at.Found || mistake.Written == "" {
		return at.ValueSpan()
	}
	for _, span := range []text.Span{at.KeySpan(), at.Node.Span} {
		if match := name.FindStringIndex(span.In(source)); match != nil {
			return text.Span{Start: span.Start + match[0], End: span.Start + match[1]}
		}
	}
	return at.ValueSpan()
}
