package ide

import (
	"context"
	"errors"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// MigrationTitle returns the title of the migration that answers a finding, or "" if none does.
func MigrationTitle(f finding.Finding) string {
	if !f.Migratable {
		return ""
	}
	return "Migrate this file, and those tied to it, to " + model.V1Beta2
}

// Migrate returns the edits, by path, that migrate a file with those tied to it, and notes on what they lose.
// Its error lists what is in the way.
func Migrate(ctx context.Context, a *analysis.Analysis, file *workspace.File) (edits map[string][]text.Edit, notes string, err error) {
	result, err := migrate.Plan(ctx, a, migrate.Companions(a, file))
	switch {
	case err != nil:
		return nil, "", err
	case len(result.Leftovers) > 0:
		return nil, "", errors.New("nothing was migrated:\n" + listRemarks(result.Leftovers))
	case len(result.Texts) == 0:
		return nil, "", errors.New("there is nothing to migrate")
	}
	edits = map[string][]text.Edit{}
	for path, migrated := range result.Texts {
		edits[path] = text.Diff(a.Read(path).Text, migrated)
	}
	return edits, listRemarks(result.Notes), nil
}

// maxRemarks is what fits in an editor's message.
const maxRemarks = 5

func listRemarks(remarks []migrate.Remark) string {
	var lines []string
	for _, remark := range remarks[:min(len(remarks), maxRemarks)] {
		lines = append(lines, lineOf(remark.File, remark.Span)+": "+remark.Message)
	}
	if len(remarks) > maxRemarks {
		lines = append(lines, "`capi-ls migrate` lists the rest.")
	}
	return strings.Join(lines, "\n")
}
