package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// The parts of SARIF 2.1.0 that are written.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
		Invocations []sarifInvocation `json:"invocations"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level     string          `json:"level"`
		Message   sarifMessage    `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string       `json:"id"`
		ShortDescription sarifMessage `json:"shortDescription"`
		FullDescription  sarifMessage `json:"fullDescription"`
		Help             sarifMessage `json:"help"`
		Default          struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifMessage struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID           string            `json:"ruleId"`
		RuleIndex        int               `json:"ruleIndex"`
		Level            string            `json:"level"`
		Message          sarifMessage      `json:"message"`
		Locations        []sarifLocation   `json:"locations"`
		RelatedLocations []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints     map[string]string `json:"partialFingerprints"`
		Fixes            []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		ID       int           `json:"id,omitempty"`
		Physical sarifPhysical `json:"physicalLocation"`
		Message  *sarifMessage `json:"message,omitempty"`
	}
	sarifPhysical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Description sarifMessage  `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion  `json:"deletedRegion"`
		Inserted sarifMessage `json:"insertedContent"`
	}
)

var sarifLevels = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "note"}

func writeSARIF(w io.Writer, r finding.Report, o Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "capi-ls", Version: o.Version}
	run.Invocations = []sarifInvocation{sarifInvocationOf(r)}
	indexes, seen := map[string]int{}, fingerprints{}
	for i, rule := range rules.All() {
		indexes[rule.ID] = i
		described := sarifRule{
			ID: rule.ID, ShortDescription: sarifMessage{Text: rule.Summary}, Help: sarifMessage{rule.Markdown(), rule.Markdown()},
			FullDescription: sarifMessage{Text: oneLine(rule.Summary + " " + rule.Details)},
		}
		described.Default.Level = sarifLevels[rule.Severity]
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	hashes := map[*workspace.File][]string{}
	for _, f := range r.Findings {
		at := locateInRepository(f.File, f.Span).sarif()
		result := sarifResult{
			RuleID: f.Rule, RuleIndex: indexes[f.Rule], Level: sarifLevels[f.Severity],
			Message: sarifText(f.Message), Locations: []sarifLocation{{Physical: at}},
			Fingerprints: map[string]string{"capi-ls/v1": seen.of(f, at.Artifact.URI)},
		}
		if hashes[f.File] == nil {
			hashes[f.File] = lineHashes(f.File.Text)
		}
		lineHash := result.Fingerprints["capi-ls/v1"] // that of a line with a credential could be searched for it
		if line := at.Region.StartLine; !f.Sensitive && line <= len(hashes[f.File]) {
			lineHash = hashes[f.File][line-1]
		}
		result.Fingerprints["primaryLocationLineHash"] = lineHash
		for i, related := range f.Related {
			result.RelatedLocations = append(result.RelatedLocations,
				sarifLocation{i + 1, locateInRepository(related.File, related.Span).sarif(), new(sarifText(related.Message))})
		}
		for _, fix := range f.Fixes {
			if !f.Sensitive { // the edits are text of the file
				result.Fixes = append(result.Fixes, sarifFixOf(fix))
			}
		}
		run.Results = append(run.Results, result)
	}
	return encodeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifInvocationOf(r finding.Report) sarifInvocation {
	invocation := sarifInvocation{Successful: len(r.Failures) == 0}
	for _, failure := range r.Failures {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{Level: "error", Message: sarifText(failure)})
	}
	for _, s := range r.Skipped {
		at := []sarifLocation{{Physical: locateInRepository(s.File, s.Span).sarif()}}
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", sarifText(describeSkip(s)), at})
	}
	return invocation
}

func sarifFixOf(fix finding.Fix) sarifFix {
	converted := sarifFix{Description: sarifText(fix.Title)}
	for _, change := range fix.Changes {
		var file sarifChange
		for _, edit := range change.Edits {
			at := locateInRepository(change.File, edit.Span).sarif()
			file.Artifact = at.Artifact
			file.Replacements = append(file.Replacements, sarifReplacement{at.Region, sarifMessage{Text: edit.Text}})
		}
		converted.Changes = append(converted.Changes, file)
	}
	return converted
}

// sarifEscaper keeps users' text from forming a link or a {0} placeholder, which SARIF reads even in a plain message.
var sarifEscaper = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

func sarifText(message string) sarifMessage {
	return sarifMessage{Text: sarifEscaper.Replace(Printable(message))}
}

func (l location) sarif() sarifPhysical {
	uri := url.URL{Path: filepath.ToSlash(l.File)}
	if filepath.IsAbs(l.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return sarifPhysical{sarifArtifact{uri.String()}, sarifRegion{l.Start.Line, l.Start.Column, l.End.Line, l.End.Column}}
}
