// Package embedded is what all texts inside fields share: how one is judged, what a fault in it is, and the way through holes and
// templates back to the characters that were written. Each format has a package below it.
//
// It knows no format, and nothing of where a text came from.
package embedded

import (
	"fmt"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Text is something that another program reads, with all that its verdict depends on. Two are equal if their types and their JSON are.
type Text interface {
	// Read does to the text what its consumer does. Call it through Judge.
	Read() Reading
}

// Topic is a sort of fault. Its text is the ID of the rule that reports it.
type Topic string

// The topics.
const (
	Talos        Topic = "talos-config"
	Jinja        Topic = "jinja"
	CloudConfig  Topic = "cloud-config"
	Ignition     Topic = "ignition"
	FileContent  Topic = "file-content"
	Shell        Topic = "shell-syntax"
	AddOn        Topic = "addon-content"
	Distribution Topic = "distribution-config"
)

// Fault is a mistake in a text.
type Fault struct {
	Topic Topic
	// Path leads to the field, in a text that is made of several. Span is a part of the string there, and nil for all of it.
	Path  manifest.Path
	OnKey bool
	Span  *text.Span

	Message string
	// Instead may have been meant in place of what the fault points at.
	Instead string
	// IsRefusal marks what the consumer certainly refuses. Any other fault is dropped in silence, or depends on the node.
	IsRefusal bool
	// IsUnknownField marks a key that its reader does not have.
	IsUnknownField bool
}

// Suggest offers the candidate nearest to a misspelled word.
func (f *Fault) Suggest(written string, candidates []string) {
	if f.Instead = text.Nearest(written, candidates); f.Instead != "" {
		f.Message += fmt.Sprintf("; did you mean %q?", f.Instead)
	}
}

// Reading is what its consumer makes of a text. Once Judge has returned one, nothing may change it.
type Reading struct {
	Faults  []Fault
	Outcome ledger.Outcome
}

// ReadBy returns a reading without faults.
func ReadBy(judge string) Reading { return Reading{Outcome: ledger.Judged(judge)} }

// Unjudged returns the reading of a text that has no known format.
func Unjudged() Reading { return Reading{Outcome: ledger.Exempt(ledger.NoJudge)} }

// Unread returns the reading of a text that cannot be judged.
func Unread(detail, remedy string) Reading {
	return Reading{Outcome: ledger.Skip(ledger.EmbeddedText, detail, remedy)}
}

// The usual remedies.
const (
	TryOnNode  = "try it on a node"
	GiveValues = "give its placeholders values with --var"
)

// Add records a fault in a part of the text. The result holds until the next one is added.
func (r *Reading) Add(topic Topic, span text.Span, format string, args ...any) *Fault {
	fault := r.AddAt(topic, nil, format, args...)
	fault.Span = &span
	return fault
}

// AddAt is Add for a whole field.
func (r *Reading) AddAt(topic Topic, path manifest.Path, format string, args ...any) *Fault {
	r.Faults = append(r.Faults, Fault{Topic: topic, Path: path, Message: fmt.Sprintf(format, args...)})
	return &r.Faults[len(r.Faults)-1]
}

// Skip records that a part could not be judged, unless another already could not.
func (r *Reading) Skip(detail, remedy string) { r.Include(nil, Unread(detail, remedy)) }

// Include adds the reading of a part, which is at a path.
func (r *Reading) Include(at manifest.Path, part Reading) {
	for _, fault := range part.Faults {
		fault.Path = at.Child(fault.Path...)
		r.Faults = append(r.Faults, fault)
	}
	if r.Outcome.Reason == "" && (part.Outcome.IsSkipped() || r.Outcome.IsSkipped()) {
		r.Outcome = part.Outcome
	}
}

// Map returns the reading with a copy of each fault changed.
func (r Reading) Map(change func(*Fault)) Reading {
	changed := Reading{Outcome: r.Outcome}
	for _, fault := range r.Faults {
		change(&fault)
		changed.Faults = append(changed.Faults, fault)
	}
	return changed
}

// Doubted returns the reading with no fault that is certain.
func (r Reading) Doubted() Reading { return r.Map(func(f *Fault) { f.IsRefusal = false }) }

// MaxSize bounds a text that is unpacked. A Secret, and so a node's whole bootstrap data, cannot hold much more.
const MaxSize = 4 << 20

// readings keeps the two latest generations, so that an editor's old texts are forgotten.
var readings struct {
	sync.Mutex
	recent, older map[digest.Sum]func() Reading
}

const generationSize = 1 << 10

// Judge reads a text, unless an equal one has been read. A panic of its consumer's code costs only this text, and is a gap.
func Judge(t Text) Reading {
	var key digest.Builder
	key.Strings(fmt.Sprintf("%T", t))
	key.JSON(t)
	sum := key.Sum()

	readings.Lock()
	read := readings.recent[sum]
	if read == nil {
		if read = readings.older[sum]; read == nil {
			read = sync.OnceValue(func() Reading { return guarded(t) })
		}
		if readings.recent == nil || len(readings.recent) >= generationSize {
			readings.older, readings.recent = readings.recent, map[digest.Sum]func() Reading{}
		}
		readings.recent[sum] = read
	}
	readings.Unlock()
	return read()
}

func guarded(t Text) (r Reading) {
	defer func() {
		if recover() != nil { // its cause may quote the text
			r = Unread("the code that reads it has crashed on it", "look for an empty item in a list; the real consumer may crash too")
		}
	}()
	return t.Read()
}
