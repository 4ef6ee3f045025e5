// Package nodefile follows a file from a bootstrap configuration onto a node's disk, and gives it to the reader that its path calls for.
package nodefile

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/embedded/shell"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// File is an entry of a configuration's files. The paths of its faults are the entry's keys.
type File struct {
	Path, Content, Encoding, Permissions, ContentFormat string
	Append                                              bool

	// ByCloudInit marks a file that cloud-init renders and writes.
	ByCloudInit bool
	// IsInSecret marks a file whose text is not given, since a message could quote it.
	IsInSecret bool
	Use        kubefile.Use
	// Sh is what /bin/sh is on the node.
	Sh shell.Dialect
}

// Read implements embedded.Text.
func (f File) Read() (r embedded.Reading) {
	switch content := manifest.P("content"); {
	case f.IsInSecret && f.readerOf("") != nil:
		r = embedded.Unread("the file "+f.Path+" comes from a Secret, whose text is never read", "write it under content, unless it is secret")
	case f.Content == "":
		r = embedded.Unjudged()
	case f.Encoding != "":
		r = f.readEncoded()
	case f.ContentFormat == "Template":
		r.Include(content, embedded.ReadOutputs(embedded.GoTemplate(f.Content, ""), f.readOnDisk))
	case f.ByCloudInit:
		const indentation = "      " // of a file's lines in the user data
		r.Include(content, jinja.Through(f.Content, indentation, f.readOnDisk))
	default:
		r.Include(content, f.readOnDisk(f.Content))
	}
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(f.Permissions)), "0o")
	if _, err := strconv.ParseUint(digits, 8, 32); err != nil && f.ByCloudInit && f.Permissions != "" && !embedded.IsOpaque(f.Permissions) {
		r.AddAt(embedded.FileContent, manifest.P("permissions"), "cloud-init reads permissions as an octal number, and gives %s mode 0644",
			f.Path)
	}
	return r
}

func (f File) readOnDisk(content string) embedded.Reading {
	read := f.readerOf(content)
	switch {
	case read == nil:
		return embedded.Unjudged()
	case f.Append:
		return embedded.Unread("the file "+f.Path+" is appended to", "write its whole text out")
	case placeholder.IsWhollyUnknown(strings.TrimSpace(content)):
		return embedded.Unread("the text of the file "+f.Path+" is not known", embedded.GiveValues)
	}
	return read(f, content)
}

// readEncoded reports a fault of the decoded text on the whole content, with the number of its line.
func (f File) readEncoded() (r embedded.Reading) {
	if embedded.IsOpaque(f.Content+f.Encoding) && f.readerOf("") != nil {
		return embedded.Unread("the text of the file "+f.Path+" is not known", embedded.GiveValues)
	} else if embedded.IsOpaque(f.Content + f.Encoding) {
		return embedded.Unjudged()
	}
	r = embedded.ReadBy("the decoders of its encoding")
	decoded, isDecoded := f.decode(&r)
	if !isDecoded {
		return r
	}
	inside := f.readOnDisk(decoded)
	if first, _, _ := strings.Cut(decoded, "\n"); strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r") {
		inside.Add(embedded.Shell, embedded.LineAt(decoded, 0), "the script's lines end in CRLF, so its interpreter is not found")
	}
	r.Include(manifest.P("content"), inside.Map(func(fault *embedded.Fault) {
		if fault.Span != nil {
			fault.Message = "in line " + strconv.Itoa(strings.Count(decoded[:fault.Span.Start], "\n")+1) + " of the decoded text: " +
				fault.Message
		}
		fault.Span, fault.Instead = nil, ""
	}))
	return r
}

func (f File) decode(r *embedded.Reading) (content string, isDecoded bool) {
	complain := func(what string, stopsCloudInit bool) {
		fault := r.AddAt(embedded.FileContent, manifest.P("encoding"), "the content of %s %s, so the node does not get this text", f.Path, what)
		if fault.IsRefusal = stopsCloudInit && f.ByCloudInit; fault.IsRefusal {
			fault.Message += ", and cloud-init writes no later file, not even the bootstrap provider's own"
		}
	}
	data := []byte(f.Content)
	if strings.HasSuffix(f.Encoding, "base64") {
		var err error
		if data, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(f.Content), "")); err != nil {
			complain("is not base64", stopsPython(f.Content))
			return "", false
		}
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(data))
	if !strings.HasPrefix(f.Encoding, "gzip") {
		if err == nil && !strings.Contains(path.Base(f.Path), "gz") && path.Ext(f.Path) != ".tar" {
			complain("is compressed, and its encoding does not say gzip+base64", false)
		}
		return string(data), err != nil
	}
	if err == nil {
		unpacker.Multistream(false)
		data, err = io.ReadAll(io.LimitReader(unpacker, embedded.MaxSize+1))
	}
	if err != nil {
		complain("is not compressed with gzip", true)
	} else if len(data) > embedded.MaxSize {
		r.Skip("the file "+f.Path+" unpacks to more than 4 MiB", embedded.TryOnNode)
	}
	return string(data), err == nil && len(data) <= embedded.MaxSize
}

// stopsPython reports whether Python's decoder certainly fails too. It passes over foreign characters, and ends at padding.
func stopsPython(content string) bool {
	letters := 0
	for _, character := range content {
		if character > unicode.MaxASCII {
			return true
		} else if unicode.IsLetter(character) || unicode.IsDigit(character) || character == '+' || character == '/' {
			letters++
		}
	}
	return letters%4 != 0 && !strings.Contains(content, "=")
}
