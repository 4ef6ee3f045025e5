package server

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/check/rules/reading"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// depth says how far a check looked.
type depth int

const (
	quick depth = iota
	full
	everything
)

// bearableWait is how long a full check may take for a file to go without the quick one.
const bearableWait = 300 * time.Millisecond

// publisher sends diagnostics, where they differ from what the editor shows.
type publisher struct {
	client *client
	mutex  sync.Mutex
	shown  map[string]shown
}

// shown is what the editor has for one file.
type shown struct {
	uri         uri.URI
	buffer      *buffer // nil for a closed file
	findings    []finding.Finding
	diagnostics []protocol.Diagnostic
	depth       depth
	// flickers marks a file whose quick check misses something, which would vanish and return at each keystroke.
	flickers bool
}

func (p *publisher) get(path string) shown {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.shown[path]
}

func (p *publisher) wantsQuickCheck(path string, b *buffer) bool {
	old := p.get(path)
	return old.buffer != b && !old.flickers
}

func (p *publisher) publish(v *view, files []*workspace.File, findings []finding.Finding, depth depth, took time.Duration) {
	byPath := map[string][]finding.Finding{}
	for _, f := range findings {
		byPath[f.File.Path] = append(byPath[f.File.Path], f)
	}
	for _, file := range files {
		old, own := p.get(file.Path), byPath[file.Path]
		if own == nil && old.findings == nil && old.buffer == nil && v.buffers[file.Path] == nil {
			continue // a closed file that was clean and still is, as nearly all of a fleet are
		}
		next := p.convert(v, file.Path, own)
		next.depth, next.flickers = depth, old.flickers
		if depth == full {
			missed := old.depth == quick && old.buffer == next.buffer && !reflect.DeepEqual(old.diagnostics, next.diagnostics)
			next.flickers = (missed || old.flickers && next.findings != nil) && took < bearableWait
		}
		p.send(file.Path, next)
	}
}

func (p *publisher) convert(v *view, path string, findings []finding.Finding) shown {
	converted := convertAll(findings, func(f finding.Finding) protocol.Diagnostic { return v.diagnostic(f, p.client.relatedPlaces) })
	return shown{buffer: v.buffers[path], uri: v.uriOf(path), findings: findings, diagnostics: converted}
}

func (p *publisher) send(path string, next shown) {
	p.mutex.Lock()
	old := p.shown[path]
	if p.shown[path] = next; next.buffer == nil && next.findings == nil {
		delete(p.shown, path)
	}
	p.mutex.Unlock()
	if len(old.diagnostics) > 0 && old.uri != next.uri { // the client has opened the file under another spelling
		_ = p.client.PublishDiagnostics(p.client.ctx, &protocol.PublishDiagnosticsParams{URI: old.uri, Diagnostics: []protocol.Diagnostic{}})
		old.diagnostics = nil
	}
	same := len(old.diagnostics)+len(next.diagnostics) == 0 || reflect.DeepEqual(old.diagnostics, next.diagnostics)
	if same && old.buffer == next.buffer {
		return
	}
	params := &protocol.PublishDiagnosticsParams{URI: next.uri, Diagnostics: append([]protocol.Diagnostic{}, next.diagnostics...)}
	if next.buffer != nil {
		params.Version.Set(next.buffer.version)
	}
	if err := p.client.PublishDiagnostics(p.client.ctx, params); err != nil {
		p.client.log(protocol.MessageTypeError, err.Error())
	}
}

// clearGone withdraws the diagnostics of files that were deleted, excluded, or closed outside the workspace.
func (p *publisher) clearGone(v *view) {
	p.mutex.Lock()
	paths := manifest.Keys(p.shown)
	p.mutex.Unlock()
	for _, path := range paths {
		isReported := func(a workspaceState) bool {
			return a.Config.Path == path || a.File(path) != nil && a.reports(a.File(path))
		}
		if !slices.ContainsFunc(v.workspaces, isReported) && (!config.IsPath(path) || v.buffers[path] == nil) {
			p.send(path, shown{uri: p.get(path).uri, buffer: v.buffers[path]})
		}
	}
}

// publishConfigs shows the mistakes in each configuration. An unsaved one is checked as it is typed, and applies once it is saved.
func (p *publisher) publishConfigs(v *view) {
	configs := map[string]*config.Config{}
	for _, a := range v.workspaces {
		if a.Config.Source != nil {
			configs[a.Config.Path] = a.Config
		}
	}
	for path, b := range v.buffers {
		if saved := configs[path]; config.IsPath(path) && (saved == nil || saved.Source.Text != b.text) {
			configs[path] = config.Parse(path, b.text, rules.Summaries())
		}
	}
	for path, c := range configs {
		var findings []finding.Finding
		for _, problem := range c.Problems {
			findings = append(findings, finding.Finding{
				Rule: reading.InvalidConfig.ID, Severity: reading.InvalidConfig.Severity,
				File: &workspace.File{File: c.Source, Path: path}, Span: problem.Span, Message: problem.Message,
			})
		}
		p.send(path, p.convert(v, path, findings))
	}
}

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
	finding.Info:    protocol.DiagnosticSeverityInformation,
}

func (v *view) diagnostic(f finding.Finding, withRelated bool) protocol.Diagnostic {
	converted := protocol.Diagnostic{
		Range: rangeOf(f.File.Lines(), f.Span), Severity: severities[f.Severity],
		Source: protocol.NewOptional(name), Code: protocol.String(f.Rule), Message: protocol.String(inEditorTerms(f.Message)),
	}
	if withRelated && f.Related != nil {
		converted.RelatedInformation = convertAll(f.Related, func(r finding.Related) protocol.DiagnosticRelatedInformation {
			return protocol.DiagnosticRelatedInformation{
				Location: protocol.Location{URI: v.uriOf(r.File.Path), Range: rangeOf(r.File.Lines(), r.Span)}, Message: r.Message,
			}
		})
	}
	return converted
}
