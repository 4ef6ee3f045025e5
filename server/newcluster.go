package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/feature/newcluster"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// newCluster puts a Cluster of a class in a new file, or for an editor that cannot make one, at the end of the class's own.
func (s *session) newCluster(ctx context.Context, d *document, class string) (protocol.LSPAny, error) {
	copies := ide.ClassNamed(d.units, d.file, class)
	if copies == nil {
		obstacle := ide.Subject{Name: class, IsClass: true}.Obstacle(d.units, d.file)
		return nil, requestFailed(fmt.Errorf("the ClusterClass %q cannot be read: %s", class, cmp.Or(obstacle, "the file no longer has it")))
	}
	// Among a chart's templates the Cluster would become part of every release.
	dir := cmp.Or(d.units.ChartOf(d.file.Path), filepath.Dir(d.file.Path))
	name := d.unusedClusterName(dir)
	result, err := newcluster.Write(ctx, d.units, newcluster.Request{Class: copies[0], Name: name})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), requestFailed(err))
	}
	newline := text.Newline(d.file.Text)
	if !s.client.createsFiles || !filepath.IsAbs(d.file.Path) {
		appended := "---\n" + result.Text
		if !strings.HasSuffix(d.file.Text, "\n") {
			appended = "\n" + appended
		}
		edit := text.Edit{Span: text.At(len(d.file.Text)), Text: strings.ReplaceAll(appended, "\n", newline)}
		return nil, s.client.apply(ctx, d.workspaceEdit(map[string][]text.Edit{d.file.Path: {edit}}, s.client.versionedEdits))
	}
	file := d.uriOf(filepath.Join(dir, name+".yaml"))
	content := &protocol.TextDocumentEdit{Edits: []protocol.TextDocumentEditElement{&protocol.TextEdit{NewText: result.Text}}}
	content.TextDocument.URI = file
	edit := &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{&protocol.CreateFile{Kind: "create", URI: file}, content}}
	if err := s.client.apply(ctx, edit); err != nil {
		return nil, err
	}
	s.client.open(ctx, file)
	if path := filepath.Join(dir, name+".yaml"); copies[0].Unit.IsBuilt() &&
		d.units.With(map[string]string{path: result.Text}).BuildsWith(path) == nil {
		s.client.show(protocol.MessageTypeWarning, fmt.Sprintf(
			"No build takes %s.yaml, so it is not deployed. List it under resources in the kustomization of its site.", name))
	}
	return raw(file), nil
}

// unusedClusterName returns a name that no Cluster has, and no file in a folder.
func (d *document) unusedClusterName(dir string) string {
	const first = "new-cluster"
	for name, n := first, 2; ; name, n = fmt.Sprint(first, "-", n), n+1 {
		path := filepath.Join(dir, name+".yaml")
		_, absent := os.Lstat(path)
		hasName := func(cluster *build.Object) bool { return cluster.Name == name }
		if absent != nil && d.buffers[path] == nil && !slices.ContainsFunc(d.units.OfKind(workspace.CoreGroup, "Cluster"), hasName) {
			return name
		}
	}
}
