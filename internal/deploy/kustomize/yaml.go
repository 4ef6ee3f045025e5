package kustomize

import (
	"errors"
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var anchor = regexp.MustCompile(`[\s\[{,:]&[\w-]|^&`)

// withinLimits refuses YAML whose aliases loop or explode, since Kustomize expands them without a bound.
func withinLimits(source string) error {
	if len(source) > manifest.MaxFileSize {
		return errors.New("it is too large")
	}
	if !strings.Contains(source, "*") || !anchor.MatchString(source) {
		return nil
	}
	for _, span := range manifest.Split(source) {
		if _, err := manifest.ToJSON(span.In(source)); err != nil {
			return err
		}
	}
	return nil
}

var leadingComments = regexp.MustCompile(`^\x{FEFF}?([ \t]*(#.*|---)?\r?\n)*`)

// syntaxFailure explains a document that Kustomize cannot read. Our own parser's message is used if it has one, as it has a position.
func syntaxFailure(file *workspace.File, parsed *manifest.File, document text.Span, cause error) origin.Problem {
	at, message := document, "Kustomize cannot read this document: "+plainly(cause)
	if preamble := leadingComments.FindString(document.In(file.Text)); document.Start+len(preamble) < document.End {
		at.Start += len(preamble)
	}
	for _, problem := range parsed.Problems {
		if document.Touches(problem.Span.Start) {
			at, message = problem.Span, problem.Message
			break
		}
	}
	if d := parsed.DocumentAt(at.Start); d != nil && d.HoldsSecret() { // the message may quote the data
		message = "Kustomize cannot read this Secret; quote its values, and check the indentation"
	}
	return origin.Failure(origin.AtSpan(file, at)(nil), "%s", message)
}

// noise is what the library's errors say about our own file names, and the whole objects and patches that they quote.
var noise = regexp.MustCompile(`(?s)accumulation err='.*?': |accumulating (resources|components)( from '[^']*')?: |` +
	`accumulateDirectory: "|recursed (accumulation of|merging from) path '[^']*': |merging (resources from '[^']*'|from generator .*\}): |` +
	"trouble configuring builtin \\w+ with config: `.*`: |" + `invalid Kustomization: |json: |yaml: (line \d+: )?| in object .*|` +
	` (from |: )?\[(patch|path): .*|; failed to find unique target for patch.*|\.?\[no(Ns|Grp|Ver|Name|Kind)\]|` +
	`must build at directory: .*|: file is not directory`)

// plainly returns one of the library's errors as one line for a user.
func plainly(err error) string {
	const longest = 300
	message := strings.Join(strings.Fields(noise.ReplaceAllString(strings.ReplaceAll(err.Error(), `\"`, `"`), "")), " ")
	if strings.Count(message, `"`)%2 == 1 {
		message = strings.TrimSuffix(message, `"`)
	}
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "…"
	}
	return message
}
