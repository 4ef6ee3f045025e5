package origin

import (
	"fmt"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// ProblemKind says what a problem means for a build.
type ProblemKind int

// The kinds of Problem.
const (
	// Failed means that the real tool stops here. Our build goes on without the entry.
	Failed ProblemKind = iota
	// LeftOut means that the real tool can use the entry and we cannot, since that takes the network or a program.
	LeftOut
	// Unmatched means that a patch selects no object.
	Unmatched
	// Mistaken means that the real tool takes a patch, and does not do what its text seems to say.
	Mistaken
	// Slipped means that the build prints an object which a mistake in its apiVersion keeps from being Cluster API's.
	Slipped
	// Deletes means that a change makes a deployer delete a Cluster that the repository still describes.
	Deletes
	// Unread means that no template of a chart can read a key of a release's values.
	Unread
	// NeverGiven means that a template reads a key which no values have.
	NeverGiven
)

// Move says where a key belongs: some levels up from where it is, and then down a path that ends in the key.
type Move struct {
	Up   int
	Down manifest.Path
}

// Problem is something that a build could not do, at the entry that asks for it.
type Problem struct {
	Kind ProblemKind
	At   Origin
	// OnKey places the problem on the entry's key.
	OnKey bool
	// Message is a whole sentence, or for LeftOut a clause that can follow "since".
	Message string
	// Suggestion is what the key or the string at At was probably meant to be.
	Suggestion string
	// MoveBy is set where the key at At was probably meant for another level.
	MoveBy *Move
	// Sensitive marks a problem whose line may hold a Secret's data.
	Sensitive bool
	// Quiet marks a part that is left out and that most likely holds nothing of ours. It is counted, and draws no finding.
	Quiet bool
	// Slip is set for Slipped.
	Slip classify.Slip
	// Reason and Remedy are set for LeftOut and Slipped.
	Reason ledger.Reason
	Remedy string
}

// Failure returns a problem at which the real tool stops.
func Failure(at Origin, format string, args ...any) Problem {
	return Problem{Kind: Failed, At: at, Message: fmt.Sprintf(format, args...)}
}

// Omission returns a problem for an entry that is left out.
func Omission(at Origin, reason ledger.Reason, detail, remedy string) Problem {
	return Problem{Kind: LeftOut, At: at, Reason: reason, Message: detail, Remedy: remedy}
}

// Outside returns the problem for a file that is not read, since it lies outside the repository.
func Outside(at Origin, name string) Problem {
	return Omission(at, ledger.Outside, name+" is outside the repository", boundary.Remedy)
}

// Suggesting returns the problem with a suggestion, which may be "".
func (p Problem) Suggesting(suggestion string) Problem {
	p.Suggestion = suggestion
	return p
}
