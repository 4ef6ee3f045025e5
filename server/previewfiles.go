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

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
)

// showPreview serves the editors that have no previews of their own, with a temporary file.
func (s *session) showPreview(ctx context.Context, v *view, key previewed) (protocol.LSPAny, error) {
	path, err := s.previewFiles.write(key, s.previews.text(v, key))
	if err != nil {
		return nil, requestFailed(err)
	}
	s.client.open(ctx, uri.File(path))
	return raw(uri.File(path)), ctx.Err()
}

// open shows a file in the editor, or else tells the user where it is.
func (c *client) open(ctx context.Context, file uri.URI) {
	if c.showsDocuments {
		result, err := c.ShowDocument(ctx, &protocol.ShowDocumentParams{URI: file, TakeFocus: new(true)})
		if err == nil && valueOf(result).Success {
			return
		}
	}
	c.show(protocol.MessageTypeInfo, "open "+pathOf(file))
}

func (s *session) refreshPreviewFiles(ctx context.Context, v *view) {
	for key := range s.previewFiles.all() {
		if ctx.Err() != nil {
			return
		}
		if _, err := s.previewFiles.write(key, s.previews.text(v, key)); err != nil {
			s.client.log(protocol.MessageTypeWarning, err.Error())
		}
	}
}

// previewFiles are the temporary files that are kept current until the session ends.
type previewFiles struct {
	mutex sync.Mutex
	dir   string
	files map[previewed]previewFile
}

type previewFile struct{ path, content string }

var unfitForFileName = regexp.MustCompile(`[^\w.-]+`)

func (p *previewFiles) write(key previewed, content string) (path string, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.dir == "" {
		if p.dir, err = os.MkdirTemp("", name+"-preview-"); err != nil {
			return "", err
		}
		p.files = map[previewed]previewFile{}
	}
	file, known := p.files[key]
	if !known {
		extension := "yaml"
		if key.IsClass {
			extension = "txt"
		}
		title := unfitForFileName.ReplaceAllString(key.Name, "-")
		file.path = filepath.Join(p.dir, fmt.Sprintf("%d-%.64s.%s", len(p.files)+1, title, extension))
	} else if file.content == content {
		return file.path, nil
	}
	if err := atomicfile.Write(file.path, []byte(content)); err != nil {
		return "", err
	}
	p.files[key] = previewFile{file.path, content}
	return file.path, nil
}

func (p *previewFiles) all() map[previewed]previewFile {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return maps.Clone(p.files)
}

func (p *previewFiles) holds(path string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.dir != "" && filepath.Base(filepath.Dir(path)) == filepath.Base(p.dir) // an editor may resolve the links above it
}

func (p *previewFiles) removeAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	_ = os.RemoveAll(p.dir) // nobody is left to tell
}
