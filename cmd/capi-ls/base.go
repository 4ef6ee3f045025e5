package main

import (
	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/input/revision"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// baseFlags name the state before a change.
type baseFlags struct {
	revision, path string

	// past is that state, once open has found it.
	past revision.Past
}

// register takes the words that say what the command does with the base.
func (f *baseFlags) register(cmd *cobra.Command, purpose string) {
	cmd.Flags().StringVar(&f.revision, "base", "", purpose+" the git revision `REF`")
	cmd.Flags().StringVar(&f.path, "base-path", "", purpose+" the file or folder `OLD`, which stands for the paths given")
	cmd.MarkFlagsMutuallyExclusive("base", "base-path")
}

func (f *baseFlags) isSet() bool { return f.revision != "" || f.path != "" }

// open finds the base. It returns the workspaces less the files of an old state that lies in them.
func (f *baseFlags) open(cmd *cobra.Command, paths []string, loaded []*workspace.Workspace) (_ []*workspace.Workspace, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if f.path != "" {
		f.past, loaded, err = revision.AtPath(f.path, paths, loaded)
	} else if f.revision != "" {
		f.past = revision.AtCommit(cmd.Context(), f.revision)
	}
	return loaded, err
}
