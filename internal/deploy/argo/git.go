package argo

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// git runs the generators of folders and of files. Their repository is taken for this one if their paths, or the template's, are here.
func (s *set) git(options traced) (elements []element, problem *origin.Problem) {
	key := "files"
	if manifest.List(options.value, manifest.P("directories")) != nil {
		key = "directories"
	}
	chosen, isHere := map[string]bool{}, false
	for _, at := range manifest.Expand(options.value, manifest.Path{key, "*"}) {
		entry := options.under(at...)
		pattern := strings.TrimPrefix(gitops.Unknown(entry.text("path")), "./")
		if placeholder.IsUnknown(pattern) {
			return s.unseen(options, "a path of the git generator is not known")
		}
		fixed := gitops.FixedPart(pattern)
		listing := s.listing(fixed)
		matches := matchingFolders(listing, pattern)
		if key == "files" {
			matches = matchingFiles(listing, pattern)
		}
		for _, name := range matches {
			isChosen, isKnown := chosen[name]
			chosen[name] = (isChosen || !isKnown) && !entry.flag("exclude")
		}
		isHere = isHere || matches != nil || listing.Exists && fixed != ""
	}
	if !isHere && !s.isTemplatesRepository(options.text("repoURL")) {
		return s.unseen(options, "the git generator reads another repository")
	}
	s.Unseen = append(s.Unseen, gitops.Unseen{
		What: "the revision of its git generator", State: options.text("repoURL") + " " + options.text("revision"), IsSource: true,
	})
	for _, name := range manifest.Keys(chosen) {
		switch {
		case !chosen[name]:
		case key == "directories":
			elements = append(elements, s.placeOf(name, "", options))
		default:
			inFile, problem := s.elementsIn(name, options)
			if problem != nil {
				return nil, problem
			}
			elements = append(elements, inFile...)
		}
	}
	return s.withValues(elements, options)
}

func (s *set) listing(folder string) gitops.Listing {
	if _, isKnown := s.listings[folder]; !isKnown {
		s.listings[folder] = s.repository.List(folder)
	}
	return s.listings[folder]
}

// isTemplatesRepository reports whether a URL is that of a source of the template whose folder is here.
func (s *set) isTemplatesRepository(url string) bool {
	return slices.ContainsFunc(sourcesOf(s.spec.under("template")), func(source traced) bool {
		fixed := gitops.FixedPart(source.text("path") + "/")
		return source.text("repoURL") == url && path.Clean(fixed) != "." && s.listing(fixed).Exists
	})
}

func matchingFolders(listing gitops.Listing, pattern string) (found []string) {
	for _, name := range listing.Folders {
		// A pattern that is malformed matches nothing.
		if matches, _ := path.Match(pattern, name); matches && !strings.Contains("/"+name, "/.") {
			found = append(found, name)
		}
	}
	return found
}

// matchingFiles takes a pattern as `git ls-files` does: a * also matches a slash, and a folder stands for all that is in it.
func matchingFiles(listing gitops.Listing, pattern string) (found []string) {
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`, "[^", "[!", "**", "*").Replace(pattern))
	for _, name := range listing.Files {
		if err == nil && compiled.Match(name) || strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+"/") {
			found = append(found, name)
		}
	}
	return found
}

// elementsIn reads a file, which holds one element or a list of them.
func (s *set) elementsIn(name string, options traced) (elements []element, problem *origin.Problem) {
	file := s.repository.File(name)
	if file == nil || file.Err != nil || file.EncryptedBy != "" {
		return s.unseen(options, "the git generator's file "+name+" cannot be read")
	}
	at := origin.InFile(file)
	value, err := manifest.ToValue(manifest.FirstDocument(file.WithText().Text))
	written := []traced{{manifest.Map(value, nil), at}}
	if items := manifest.List(value, nil); items != nil {
		written = nil
		for i, item := range items {
			written = append(written, traced{manifest.Map(item, nil), at.Under(strconv.Itoa(i))})
		}
	}
	if err != nil || value != nil && slices.ContainsFunc(written, func(t traced) bool { return t.value == nil }) {
		problem = failure(at(nil), "the git generator cannot read this file, which must be a YAML mapping or a list of them")
		problem.Sensitive = true
		return nil, problem
	}
	for _, item := range written {
		e := s.elementOf(item)
		e.inputs = []*workspace.File{file}
		elements = append(elements, s.placeOf(path.Dir(name), path.Base(name), options).over(e))
	}
	return elements, nil
}

// placeOf returns the parameters that say where a folder or a file is.
func (s *set) placeOf(dir, filename string, options traced) element {
	fields := map[string]any{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if filename != "" {
		fields["filename"], fields["filenameNormalized"] = filename, normalize(filename)
	}
	key := manifest.Path{"path"}
	if prefix := options.text("pathParamPrefix"); prefix != "" {
		key = manifest.Path{prefix, "path"}
	}
	e, flatKey := element{params: map[string]any{}, find: nowhere}, strings.Join(key, ".")
	var segments []any
	for _, segment := range strings.Split(dir, "/") {
		segments = append(segments, segment)
	}
	if s.isGo {
		fields["path"], fields["segments"] = dir, segments
		manifest.Set(e.params, key, fields)
		return e
	}
	e.params[flatKey] = dir
	for name, value := range fields {
		e.params[flatKey+"."+name] = value
	}
	for i, segment := range segments {
		e.params[fmt.Sprintf("%s[%d]", flatKey, i)] = segment
	}
	return e
}
