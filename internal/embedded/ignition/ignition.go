// Package ignition reads what becomes an Ignition configuration, with the Container Linux transpiler or with Butane.
package ignition

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/coreos/butane/config/common"
	fcos "github.com/coreos/butane/config/fcos/v1_4"
	transpiler "github.com/flatcar/container-linux-config-transpiler/config"
	"github.com/flatcar/ignition/config/validate/report"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/nodefile"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Language is what a provider turns into Ignition.
type Language string

// The languages.
const (
	ContainerLinux Language = "container-linux"
	// Butane is that of Fedora CoreOS 1.4, whatever a text's header says.
	Butane Language = "butane"
)

func (l Language) reader() string {
	if l == Butane {
		return "Butane"
	}
	return "the Container Linux transpiler"
}

// remark is an entry of a report. Its line is 0 if it has none.
type remark struct {
	message      string
	line, column int
	isFatal      bool
}

var lineInError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`line (\d+): (.*)`) })

// remarksIn splits an error of the YAML decoder.
func remarksIn(message string) (remarks []remark) {
	for _, match := range lineInError().FindAllStringSubmatch(message, -1) {
		line, _ := strconv.Atoi(match[1])
		remarks = append(remarks, remark{message: match[2], line: line, isFatal: true})
	}
	if remarks == nil {
		return []remark{{message: message, isFatal: true}}
	}
	return remarks
}

func (l Language) translate(source string) (remarks []remark) {
	if l == Butane {
		_, reported, err := fcos.ToIgn3_3Bytes([]byte(source), common.TranslateBytesOptions{})
		for _, entry := range reported.Entries {
			r := remark{message: entry.Message, isFatal: entry.Kind.IsFatal()}
			if start := entry.Marker.StartP; start != nil {
				r.line, r.column = int(start.Line), int(start.Column)
			}
			remarks = append(remarks, r)
		}
		if err != nil && !reported.IsFatal() {
			remarks = append(remarks, remarksIn(err.Error())...)
		}
		return remarks
	}
	config, tree, reported := transpiler.Parse([]byte(source))
	if !reported.IsFatal() {
		_, converted := transpiler.Convert(config, "", tree)
		reported.Merge(converted)
	}
	for _, entry := range reported.Entries {
		if entry.Line == 0 && entry.Kind == report.EntryError {
			remarks = append(remarks, remarksIn(entry.Message)...)
		} else {
			remarks = append(remarks, remark{entry.Message, entry.Line, entry.Column, entry.Kind == report.EntryError})
		}
	}
	return remarks
}

// Config is a text that a provider translates, and merges into its own.
type Config struct {
	Language Language
	Source   string
	// IsStrict makes the provider refuse what is otherwise only a warning.
	IsStrict bool
}

// Read implements embedded.Text.
func (c Config) Read() embedded.Reading {
	documents, r := embedded.ParseYAML(c.Source, embedded.Ignition, "the Ignition configuration")
	if r.Faults != nil || documents == nil {
		return r
	}
	holes := embedded.HolesIn(c.Source)
	for _, remark := range c.Language.translate(holes.AsWords()) {
		if isEmptyKey(remark) && !c.IsStrict { // nothing is lost, and only strict minds the remark
			continue
		}
		span := c.spanOf(remark, documents[0])
		if remark.mayComeFrom(holes, span) {
			if remark.isFatal {
				r.Skip(c.Language.reader()+" cannot read the Ignition configuration before its variables are filled in", embedded.GiveValues)
			}
			continue
		}
		c.report(&r, remark, span)
	}
	if len(documents) > 1 {
		r.Add(embedded.Ignition, embedded.LineAt(c.Source, documents[1].Root().Span.Start),
			"%s reads only the first document, and drops this one", c.Language.reader())
	}
	r.Include(nil, readFiles(documents[0].Value).InDocument(documents[0]))
	return r
}

func (r remark) mayComeFrom(holes embedded.Holes, span text.Span) bool {
	switch {
	case holes.IsEmpty():
		return false
	case embedded.IsOpaque(r.message) || r.line == 0:
		return true
	case isUnusedKey(r):
		return false
	}
	return holes.Within(span) || holes.HasLines() && !strings.Contains(r.message, "unmarshal") // those lines may have what is missing
}

func isUnusedKey(r remark) bool {
	return strings.Contains(strings.ToLower(r.message), "unused key") || strings.Contains(r.message, "unrecognized key")
}

// isEmptyKey recognizes what Butane says of a mapping's key that has no value.
func isEmptyKey(r remark) bool { return strings.HasPrefix(r.message, "context tree does not match") }

// spanOf returns the scalar that a remark is about, or else its line.
func (c Config) spanOf(r remark, document *manifest.Document) text.Span {
	start := embedded.OffsetOfLine(c.Source, r.line)
	if r.line == 0 {
		start = document.Root().Span.Start
	}
	span := embedded.LineAt(c.Source, start)
	document.Root().Walk(nil, func(_ manifest.Path, node *manifest.Node, isKey bool) {
		if node.Kind == manifest.Scalar && node.Span.Start == start+r.column-1 && span.Covers(node.Span) && isKey == isUnusedKey(r) {
			span = node.Span
		}
	})
	return span
}

func (c Config) report(r *embedded.Reading, remark remark, span text.Span) {
	effect := "so no Machine gets bootstrap data"
	switch {
	case c.Language == ContainerLinux && strings.HasPrefix(span.In(c.Source), "variant"):
		remark.message = "it has no variant, since it is not Butane"
	case c.Language == ContainerLinux && strings.HasPrefix(span.In(c.Source), "version"):
		remark.message = "it is not Butane, and takes no such version; remove variant and version"
	case isEmptyKey(remark):
		remark.message = "a key has no value; remove the key"
	case c.Language == Butane && span.In(c.Source) == "remote":
		remark.message += "; remote is Container Linux Config's, and Butane's key is source"
	}
	if !remark.isFatal && c.IsStrict {
		effect = "which strict makes fatal, " + effect
	} else if !remark.isFatal {
		effect = "and the provider goes on without a word"
	}
	fault := r.Add(embedded.Ignition, span, "%s objects (%s), %s", c.Language.reader(), strings.TrimSpace(remark.message), effect)
	fault.IsRefusal = remark.isFatal || c.IsStrict
}

// readFiles gives the files and the units that a configuration spells out to their own readers.
func readFiles(config any) (r embedded.Reading) {
	r = embedded.Unjudged()
	read := func(path string, content manifest.Path) {
		file := nodefile.File{Path: path, Content: manifest.String(config, content)}
		r.Include(content, file.Read().Doubted().Map(func(f *embedded.Fault) { f.Path = nil }))
	}
	const folder = "/etc/systemd/system/"
	for _, file := range manifest.Expand(config, manifest.P("storage.files.*")) {
		if !manifest.Bool(config, file.Child("append")) && !manifest.Has(config, file.Dot("contents.compression")) {
			read(manifest.String(config, file.Child("path")), file.Dot("contents.inline"))
		}
	}
	for _, unit := range manifest.Expand(config, manifest.P("systemd.units.*")) {
		name := manifest.String(config, unit.Child("name"))
		read(folder+name, unit.Child("contents"))
		for _, dropIn := range manifest.Expand(config, unit.Dot("dropins.*")) {
			read(folder+name+".d/"+manifest.String(config, dropIn.Child("name")), dropIn.Child("contents"))
		}
	}
	return r
}
