package server

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/atomicfile"
	"github.com/capi-ls/capi-ls/internal/ide"
)

func (s *session) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	return convertAll(ide.Lenses(d.units, d.file), func(lens ide.Lens) protocol.CodeLens {
		return protocol.CodeLens{Range: d.rangeOf(lens.Span), Command: d.lensCommand(lens)}
	}), nil
}

func (d *document) lensCommand(lens ide.Lens) protocol.Command {
	if lens.Previews {
		return d.command(lens.Title, previewCommand, lens.Object)
	}
	return d.command(lens.Title, usersCommand, lens.Object)
}

func (d *document) render(ctx context.Context, object string) (string, error) {
	return ide.Preview(d.analysis(), d.file, object), ctx.Err()
}

func (s *session) render(ctx context.Context, d *document, object string) (protocol.LSPAny, error) {
	content, err := d.render(ctx, object)
	return raw(content), err
}

// showPreview serves the editors that have no previews of their own, with a temporary file.
func (s *session) showPreview(ctx context.Context, d *document, object string) (protocol.LSPAny, error) {
	path, err := s.previews.write(ctx, d, object)
	if err != nil {
		return nil, requestFailed(err)
	}
	if s.client.showsDocuments {
		_, err = s.client.ShowDocument(ctx, &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)})
	} else {
		s.client.show(protocol.MessageTypeInfo, "the preview is in "+path)
	}
	return raw(uri.File(path)), err
}

// previews are the temporary files that are kept current until the session ends.
type previews struct {
	mutex sync.Mutex
	dir   string
	files map[previewed]previewFile
}

type previewed struct{ path, object string }

type previewFile struct{ path, content string }

var unfitForFileName = regexp.MustCompile(`[^\w.-]+`)

func (p *previews) write(ctx context.Context, d *document, object string) (string, error) {
	content, err := d.render(ctx, object)
	if err != nil {
		return "", err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.dir == "" {
		if p.dir, err = os.MkdirTemp("", name+"-preview-"); err != nil {
			return "", err
		}
		p.files = map[previewed]previewFile{}
	}
	key := previewed{d.file.Path, object}
	file, known := p.files[key]
	if !known {
		file.path = filepath.Join(p.dir, fmt.Sprintf("%d-%.64s.yaml", len(p.files)+1, unfitForFileName.ReplaceAllString(object, "-")))
	} else if file.content == content {
		return file.path, nil
	}
	if err := atomicfile.Write(file.path, []byte(content)); err != nil {
		return "", err
	}
	p.files[key] = previewFile{file.path, content}
	return file.path, nil
}

func (p *previews) refresh(ctx context.Context, v *view, c *client) {
	p.mutex.Lock()
	files := maps.Clone(p.files)
	p.mutex.Unlock()
	for key := range files {
		if d := v.document(key.path); d != nil {
			if _, err := p.write(ctx, d, key.object); err != nil && ctx.Err() == nil {
				c.log(protocol.MessageTypeWarning, err.Error())
			}
		}
	}
}

func (p *previews) holds(path string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.dir != "" && filepath.Base(filepath.Dir(path)) == filepath.Base(p.dir) // an editor may resolve the links above it
}

func (p *previews) removeAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	_ = os.RemoveAll(p.dir) // nobody is left to tell
}
