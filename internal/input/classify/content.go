package classify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Content is what a text holds of Cluster API's.
type Content struct {
	// Parsed is nil for a text that was passed over without parsing.
	Parsed *manifest.File
	// Ours has the objects in order. Carried are those of them that lie inside another object or in a script.
	Ours, Carried []*manifest.Object
	Slips         []Slip
	// Nested are the manifests that cannot be read as objects where they stand.
	Nested []Header
	// HasBroken marks a text with a document that does not parse, and that is ours or decides what becomes of ours.
	HasBroken bool
}

// ConcernsUs reports whether the text holds objects of ours, or something that was meant to give one.
func (c Content) ConcernsUs() bool { return len(c.Ours) > 0 || c.Slips != nil || c.HasBroken }

// Sort parses only a text that may concern Cluster API, so that other YAML costs a few searches and draws no finding.
func (c Classifier) Sort(source string, values placeholder.Values) Content {
	mayHoldOurs := len(c) > 0 || strings.Contains(source, contract.CoreGroup) || ownKindLine.MatchString(source) ||
		slices.ContainsFunc(OtherGroups(source), IsNearMiss)
	if !mayHoldOurs && !mayHoldDeployer(source) {
		return Content{}
	}
	content := c.SortParsed(manifest.Parse(source, values))
	if !mayHoldOurs && !content.ConcernsUs() {
		return Content{}
	}
	return content
}

// SortParsed is Sort for a text that is parsed already.
func (c Classifier) SortParsed(file *manifest.File) Content {
	content := Content{Parsed: file, HasBroken: hasUnreadObject(file) || hasBrokenDeployer(file)}
	for _, object := range file.Objects {
		if c.Takes(object) {
			content.Ours = append(content.Ours, object)
		} else if slip, isSlip := c.SlipOf(object); isSlip {
			content.Slips = append(content.Slips, slip)
		} else if slip, isSlip := deployerSlipOf(object); isSlip {
			content.Slips = append(content.Slips, slip)
		} else {
			content.Carried = append(content.Carried, c.carriedBy(object)...)
		}
	}
	headers := c.Headers(file.Text)
	if len(headers) > len(content.Ours)+len(content.Carried) && file.Problems == nil {
		content.Carried = append(content.Carried, c.piped(file.Text)...)
	}
	content.Ours = append(content.Ours, content.Carried...)
	content.Nested = unaccounted(file, headers, content.Ours)
	// A document that does not parse may be an object of a kind that only the classifier knows.
	content.HasBroken = content.HasBroken || file.Problems != nil && content.Ours == nil &&
		slices.ContainsFunc(headers, func(header Header) bool { return header.column == 0 })
	return content
}

var (
	// declaresGroup recognises a Cluster API object in a document that does not parse, and listsGroup one in a List.
	declaresGroup = regexp.MustCompile(`(?mi)^\x{FEFF}?[ \t{\x{A0}]{0,4}` + groupLine)
	listsGroup    = regexp.MustCompile(`(?mi)^[ \t]*[-{]?[ \t]*` + groupLine)
	listKind      = regexp.MustCompile(`(?m)^[ \t]{0,4}"?items"?:`)
)

const groupLine = `"?apiVersion"?[ \x{A0}]?:?[ \t\x{A0}]*["']?([a-z0-9.]+\.)?cluster\.x-k8s\.io/`

// hasUnreadObject reports whether a file names one of Cluster API's groups where no object could be read.
func hasUnreadObject(file *manifest.File) bool {
	switch {
	case len(file.Text) > manifest.MaxFileSize:
		return strings.Contains(file.Text, contract.CoreGroup)
	case slices.ContainsFunc(file.Objects, Classifier{}.Takes):
		return false
	}
	return declaresGroup.MatchString(file.Text) || file.Problems != nil && listKind.MatchString(file.Text) &&
		listsGroup.MatchString(file.Text)
}
