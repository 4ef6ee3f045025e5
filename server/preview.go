package server

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/feature/report"
)

func (s *session) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	lenses := convertAll(ide.Lenses(d.units, d.file), func(lens ide.Lens) protocol.CodeLens {
		return protocol.CodeLens{Range: d.rangeOf(lens.Span), Command: d.lensCommand(lens)}
	})
	for _, class := range ide.Classes(d.units, d.file) {
		lenses = append(lenses, protocol.CodeLens{Range: d.rangeOf(class.Span), Command: d.command(class.Title, describeCommand, class.Object)})
	}
	return lenses, nil
}

func (d *document) lensCommand(lens ide.Lens) protocol.Command {
	if lens.Previews {
		return d.command(lens.Title, previewCommand, lens.Object)
	}
	return d.command(lens.Title, usersCommand, lens.Object)
}

// previewed is what a preview shows: what a Cluster or a build generates, or the description of a class.
type previewed struct {
	// path is the file that the preview was opened from. It may have been renamed since.
	path string
	ide.Subject
}

// onPreview makes a command whose arguments are the URI of a document, which need no longer exist, and a name.
func onPreview(isClass bool, run func(s *session, ctx context.Context, v *view, key previewed) (protocol.LSPAny, error)) command {
	return func(s *session, ctx context.Context, arguments []protocol.LSPAny) (protocol.LSPAny, error) {
		target, name, err := documentArguments(arguments)
		if err != nil {
			return nil, err
		}
		return run(s, ctx, s.viewFor(ctx), previewed{pathOf(target), ide.Subject{Name: name, IsClass: isClass}})
	}
}

func (s *session) render(ctx context.Context, v *view, key previewed) (protocol.LSPAny, error) {
	return raw(s.previews.text(v, key)), ctx.Err()
}

// previews makes the texts of previews, and remembers the last good one of each.
type previews struct {
	lastGood sync.Map // from a previewed to a string
}

func (p *previews) text(v *view, key previewed) string {
	d, remark := v.follow(key)
	if d == nil {
		return remark
	}
	obstacle := key.Obstacle(d.units, d.file)
	if obstacle == "" {
		content := d.preview(key.Subject)
		p.lastGood.Store(key, content)
		return remark + content
	}
	if content, known := p.lastGood.Load(key); known {
		return remark + remarkf("%s. Until that is mended, this is the last good version.", obstacle) + content.(string)
	}
	return remark + remarkf("%s. This follows once that is mended.", obstacle)
}

func remarkf(format string, args ...any) string {
	return "# " + report.Printable(fmt.Sprintf(format, args...)) + "\n"
}

func (d *document) preview(subject ide.Subject) string {
	if !subject.IsClass {
		return withEditorRemarks(ide.Preview(d.analysis(), d.file, subject.Name))
	}
	copies := subject.ObjectsIn(d.units, d.file)
	if copies == nil {
		return remarkf("The file no longer has a ClusterClass %q.", subject.Name)
	}
	return report.ClassFormats["text"](describe.Of(d.analysis(), copies), func(path string) string {
		return relativeTo(filepath.Dir(d.file.Path), path)
	})
}

func relativeTo(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

// follow returns the document of a preview. If its file is gone, that is the one other file which has the subject, and the remark
// says so. The search needs no word from the editor, so it serves a rename by git too, and a preview that outlived its server.
func (v *view) follow(key previewed) (_ *document, remark string) {
	if d := v.document(key.path); d != nil {
		return d, ""
	}
	var found []string
	for _, w := range v.workspaces {
		for _, file := range w.Files() {
			if key.ObjectsIn(w.units, file) != nil {
				found = append(found, file.Path)
			}
		}
	}
	// A rename keeps either the folder or the name. Other environments may have an object of the same name.
	for _, part := range []func(string) string{filepath.Dir, filepath.Base} {
		differs := func(path string) bool { return part(path) != part(key.path) }
		if alike := slices.DeleteFunc(slices.Clone(found), differs); len(alike) > 0 {
			found = alike
		}
	}
	old, dir := filepath.Base(key.path), filepath.Dir(key.path)
	names := convertAll(found, func(path string) string { return relativeTo(dir, path) })
	switch len(found) {
	case 0:
		return nil, remarkf("%s is gone, and no other file has %q.", old, key.Name)
	case 1:
		return v.document(found[0]), remarkf("%s is gone, so this follows %s.", old, names[0])
	}
	return nil, remarkf("%s is gone. Open this again from one of %s.", old, strings.Join(names[:min(len(names), 10)], ", "))
}

// withEditorRemarks rewords the comments of a preview, and leaves its objects alone.
func withEditorRemarks(preview string) string {
	var out strings.Builder
	for line := range strings.Lines(preview) {
		if strings.HasPrefix(line, "# ") {
			line = inEditorTerms(line)
		}
		out.WriteString(line)
	}
	return out.String()
}
