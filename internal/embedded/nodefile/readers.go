package nodefile

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/embedded/shell"
)

type reader func(f File, content string) embedded.Reading

// readers says which program reads the file at a path. The first row that matches counts.
var readers = []struct {
	pattern string
	read    reader
}{
	{"/etc/cloud/cloud.cfg.d/*.cfg", readCloudConfig},
	{"/{etc,run,lib,usr/lib,usr/local/lib}/systemd/**/*.{service,socket,timer,mount,automount,path,target,slice,conf}", readUnit},
	{"/{etc,run,lib,usr/lib}/systemd/network/*.{network,netdev,link}", readUnit},
	{"/**/*.toml", readTOML},
	{"/**/*.{json,conflist}", readJSON},
	{"/**/*.{yaml,yml}", readYAML},
	{"/**/*.sh", readScript},
}

// readerOf returns nil for a file of no known format. What names the file, and its first line, count for more than its path.
func (f File) readerOf(content string) reader {
	switch {
	case f.Use.Kind != "":
		return readYAML
	case strings.HasPrefix(content, "#cloud-config"):
		return readCloudConfig
	case strings.HasPrefix(content, "#!"):
		return readScript
	case strings.HasPrefix(content, "## template:"):
		return nil
	case (path.Ext(f.Path) == ".conf" || path.Ext(f.Path) == ".json") && kubefile.MayHoldObject(content):
		return readYAML
	}
	for _, row := range readers {
		if doublestar.MatchUnvalidated(row.pattern, path.Clean("/"+f.Path)) {
			return row.read
		}
	}
	return nil
}

func readYAML(f File, content string) embedded.Reading { return kubefile.Read(content, f.Use) }

func readCloudConfig(_ File, content string) embedded.Reading {
	return cloudinit.ReadConfig(content, nil).Doubted()
}

func readScript(f File, content string) embedded.Reading {
	dialect := shell.Bash // a script without an interpreter may be given to either
	if first, _, _ := strings.Cut(content, "\n"); strings.HasPrefix(first, "#!") {
		words := append(strings.Fields(first[len("#!"):]), "", "")
		if path.Base(words[0]) == "env" {
			words = words[1:]
		}
		if interpreter := path.Base(words[0]); interpreter == "sh" {
			dialect = f.Sh
		} else if interpreter != "bash" {
			return embedded.Unjudged()
		}
	}
	if dialect == shell.Sh { // the commands may well give it to Bash
		dialect = shell.Bash
	}
	return shell.Read(content, dialect, "the script "+path.Base(f.Path)+" stops here")
}

func readJSON(f File, content string) embedded.Reading {
	r, holes := embedded.ReadBy("the JSON parser"), embedded.HolesIn(content)
	for decoder := json.NewDecoder(strings.NewReader(holes.AsNumbers())); ; { // some programs take several values
		err := decoder.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return r
		} else if err == nil {
			continue
		}
		offset := len(strings.TrimRight(content, " \t\r\n"))
		if failure, isSyntax := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(holes.AsNumbers()), new(json.RawMessage))); isSyntax {
			offset, err = min(offset, max(int(failure.Offset)-1, 0)), failure
		}
		if holes.MayExplain(offset) || holes.HasLinesBefore(offset) {
			r.Skip(path.Base(f.Path)+" cannot be read as JSON before its variables are filled in", embedded.TryOnNode)
		} else {
			r.Add(embedded.FileContent, embedded.LineAt(content, offset), "%s is not valid JSON: %v", path.Base(f.Path), err)
		}
		return r
	}
}
