package server_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

// agreeWithCheck waits until the editor shows what `check` finds on disk with some unsaved texts, by path, and nothing in the
// files that are gone.
func (s *session) agreeWithCheck(unsaved map[string]string, gone ...string) {
	s.t.Helper()
	units := fixture.Units(s.t, s.dir).With(unsaved)
	report, err := engine.Check(s.t.Context(), units, units.Files(), engine.Options{ForEditor: true})
	s.Must(err)
	var want strings.Builder
	for _, f := range report.Findings {
		fmt.Fprintln(&want, f.File.Path, lsptest.PositionOf(f.File.Text, f.Span.Start), lsptest.PositionOf(f.File.Text, f.Span.End), f.Rule,
			strings.ReplaceAll(f.Message, "`capi-ls migrate` moves", "the quick fix moves"))
	}
	for _, file := range units.Files() {
		gone = append(gone, file.Path)
	}
	paths := slices.Compact(slices.Sorted(slices.Values(gone)))
	s.Await(want.String(), func() string {
		var got strings.Builder
		for _, path := range paths {
			found, current := s.Diagnostics(uri.File(path))
			if !current {
				return path + " is not current"
			}
			for _, d := range found {
				fmt.Fprintln(&got, path, d.Range.Start, d.Range.End, d.Code, d.Message)
			}
		}
		return got.String()
	})
}

// ask asks for completion and hover, whose ranges must lie in the text and at the cursor.
func (s *session) ask(name uri.URI, offset int) {
	s.t.Helper()
	at, source := s.At(name, offset), s.Text(name)
	ranges := map[protocol.Range]bool{}
	for _, item := range s.complete(at) {
		edited := item.TextEdit.(*protocol.TextEdit).Range
		if ranges[edited] = true; edited.Start.Line != at.Position.Line || edited.End.Line != at.Position.Line {
			s.t.Fatalf("%s would edit another line than %d of:\n%s", item.Label, at.Position.Line, source)
		}
	}
	if hover := s.hover(at); hover != nil {
		ranges[*hover.Range] = true
	}
	for r := range ranges {
		if s.Offset(source, r.Start) > offset || offset > s.Offset(source, r.End) {
			s.t.Fatalf("%v is not at the cursor %v of:\n%s", r, at.Position, source)
		}
	}
}

// Lines are typed in a seeded order, each one character at a time, so that the cursor also meets broken text below it.
func TestTypingACharacterAtATime(t *testing.T) {
	class, _, _ := strings.Cut(fixture.Example(t, "class.yaml"), "---")
	for name, source := range map[string]string{
		"class":    strings.Replace(class, "name: standard", "name: typed # é😀", 1),
		"mistakes": strings.ReplaceAll(fixture.Example(t, "mistakes.yaml"), "\n", "\r\n"),
		"v1beta1":  strings.Replace(fixture.Base(t, "v1beta1/class.yaml"), "name: base", `name: "${NAME:=old}"`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, random := start(t, examples(t)), rand.New(rand.NewPCG(1, uint64(len(source))))
			typed := s.Open(s.uri("typed.yaml"), "")
			lines := slices.Collect(strings.Lines(source))
			order, present := make([]int, len(lines)), make([]string, len(lines))
			for i := range order {
				order[i] = i
				other := max(0, i-random.IntN(3))
				order[i], order[other] = order[other], order[i]
			}
			for _, i := range order {
				offset, content := len(strings.Join(present[:i], "")), strings.TrimSpace(lines[i])
				indentation, end, _ := strings.Cut(lines[i], content)
				s.Splice(typed, offset, offset, indentation+end)
				offset += len(indentation)
				s.ask(typed, offset)
				for _, character := range content {
					s.Splice(typed, offset, offset, string(character))
					offset += utf8.RuneLen(character)
					s.ask(typed, offset)
				}
				present[i] = lines[i]
			}
			s.equal(s.Text(typed), source)
			s.agreeWithCheck(map[string]string{s.path("typed.yaml"): source})
		})
	}
}

// soaker edits a small fleet at random.
type soaker struct {
	*session
	random    *rand.Rand
	originals map[string]string
	names     []string
	unsaved   map[string]string
}

func (s *soaker) edit(step int) {
	name := s.names[s.random.IntN(4)]
	document, path := s.uri(name), s.path(name)
	if _, open := s.unsaved[path]; !open {
		s.Open(document, s.originals[name])
	}
	source := s.Text(document)
	start := s.random.IntN(len(source))
	if insertions := []string{fmt.Sprint(step), " ", "\n", ":", "- ", "{{", "'", "${X}", ""}; s.random.IntN(3) > 0 {
		s.Splice(document, start, start+s.random.IntN(2), insertions[s.random.IntN(len(insertions))])
	} else {
		s.Splice(document, 0, len(source), s.originals[name])
	}
	s.unsaved[path] = s.Text(document)
	switch other := s.names[s.random.IntN(len(s.names))]; s.random.IntN(40) {
	case 0:
		s.Close(document)
		delete(s.unsaved, path)
	case 1:
		s.Must(os.RemoveAll(s.path(other)))
	case 2, 3:
		s.write(other, s.originals[other])
	case 4:
		s.sendFrame(oddMessages[s.random.IntN(len(oddMessages))])
	case 5:
		ctx, cancel := context.WithCancel(s.t.Context())
		go cancel()
		_, _ = s.References(ctx, &protocol.ReferenceParams{TextDocumentPositionParams: s.At(document, 0)}) // either outcome is right
	case 6, 7:
		s.ask(document, s.random.IntN(len(s.Text(document))))
	case 8, 9, 10:
		s.Actions(s.At(document, s.random.IntN(len(s.Text(document))))) // which checks the text as it now is
	}
}

func (s *soaker) settle() (heap uint64, goroutines int) {
	var paths []string
	for _, name := range s.names {
		paths = append(paths, s.path(name))
	}
	s.agreeWithCheck(s.unsaved, paths...)
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc, runtime.NumGoroutine()
}

func TestSoak(t *testing.T) {
	const edits, batch, allowedGrowth = 10_000, 1_000, 4 << 20
	fleet := fixture.Fleet(t, 6)
	s := &soaker{start(t, fleet), rand.New(rand.NewPCG(7, 7)), fleet, slices.Sorted(maps.Keys(fleet)), map[string]string{}}
	var warmHeap uint64
	var warmGoroutines int
	for step := 1; step <= edits; step++ {
		if s.edit(step); step%batch != 0 {
			continue
		}
		heap, goroutines := s.settle()
		t.Logf("after %d edits: %d KiB, %d goroutines", step, heap>>10, goroutines)
		if step <= 2*batch {
			warmHeap, warmGoroutines = heap, goroutines
		} else if heap > warmHeap+allowedGrowth || goroutines > warmGoroutines+20 {
			t.Errorf("from %d KiB and %d goroutines, it grew to %d KiB and %d", warmHeap>>10, warmGoroutines, heap>>10, goroutines)
		}
	}
}

// BenchmarkEdit is the time from a keystroke to its diagnostics, in a class that 1,000 Clusters use.
func BenchmarkEdit(b *testing.B) {
	s := start(b, fixture.Fleet(b, 1000))
	class := s.open("class.yaml")
	s.AwaitRules(class)
	for misspelled := true; b.Loop(); misspelled = !misspelled {
		if misspelled {
			s.Replace(class, "  patches:", "  typo: 1\n  patches:")
			s.AwaitRules(class, "unknown-field")
		} else {
			s.Replace(class, "  typo: 1\n", "")
			s.AwaitRules(class)
		}
	}
}

func BenchmarkCompletion(b *testing.B) {
	s := start(b, fixture.Fleet(b, 1000))
	at := s.After(s.open("class.yaml"), "/spec/template/spec/si")
	s.complete(at)
	for b.Loop() {
		s.complete(at)
	}
}
