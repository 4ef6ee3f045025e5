package revision_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/revision"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// state returns each file's text by its name under a folder, and for a path that was not compared a "?" and the reason.
func state(base *revision.Base, dir string) map[string]string {
	name := func(path string) string {
		return filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
	}
	texts := map[string]string{}
	for _, file := range base.Files() {
		texts[name(file.Path)] = base.Read(file.Path).Text
	}
	for _, skip := range base.NotCompared {
		texts[name(skip.File.Path)] = "? " + skip.Detail
	}
	return texts
}

func loadAt(t *testing.T, ref, path string) *revision.Base {
	t.Helper()
	base, err := revision.AtCommit(t.Context(), ref).Load(fixture.Load(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return base
}

func expect(t *testing.T, repo *fixture.Repository, ref, asked string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, state(loadAt(t, ref, repo.Path(asked)), repo.Dir)); diff != "" {
		t.Errorf("%s at %s (-want +got):\n%s", asked, ref, diff)
	}
}

func TestLinksLeadWhereTheyLed(t *testing.T) {
	outside := fixture.Dir(t, map[string]string{"far.yaml": "far"})
	repo := fixture.NewRepository(t, map[string]string{"v1/a.yaml": "one", "v2/a.yaml": "two", "site/own.yaml": "own"})
	repo.Link("site/file.yaml", "../v1/a.yaml")
	repo.Link("site/folder", "../v1")
	repo.Link("site/chain.yaml", "folder/../v2/a.yaml")
	repo.Link("site/far.yaml", filepath.Join(outside, "far.yaml"))
	repo.Link("site/loop.yaml", "loop.yaml")
	repo.Link("site/gone.yaml", "absent")
	repo.Link("current", "site")
	repo.Commit()
	repo.Write("v1/a.yaml", "edited")
	repo.Link("site/folder", "../v2")
	for _, asked := range []string{"site", "current"} {
		expect(t, repo, "main", asked, map[string]string{
			asked + "/own.yaml": "own", asked + "/file.yaml": "one", asked + "/folder/a.yaml": "one",
			asked + "/chain.yaml": "two",
		})
	}
}

func TestAFolderReachedThroughALinkFromOutside(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{"deep/site/a.yaml": "old"})
	repo.Write("deep/site/a.yaml", "new")
	other := fixture.NewRepository(t, nil)
	other.Link("site", repo.Path("deep/site"))
	expect(t, other, "main", "site", map[string]string{"site/a.yaml": "old"})
}

func TestSubmodules(t *testing.T) {
	classes := fixture.NewRepository(t, map[string]string{"a.yaml": "old", "team/.capi-ls.yaml": "version: 1", "team/b.yaml": "old"})
	repo := fixture.NewRepository(t, nil)
	repo.AddSubmodule("classes", classes)
	base := repo.Git("rev-parse", "HEAD")
	repo.Write("classes/a.yaml", "new")
	repo.Write("classes/team/b.yaml", "new")
	repo.In("classes").Commit()
	repo.Commit()
	expect(t, repo, base, ".", map[string]string{"classes/a.yaml": "old"})
	expect(t, repo, base, "classes/team", map[string]string{"classes/team/b.yaml": "old"})

	repo.Git("submodule", "deinit", "--force", "classes")
	expect(t, repo, "HEAD", ".", map[string]string{})
	expect(t, repo, base, ".", map[string]string{"classes": "? the submodule has changed, and is not checked out"})
	expect(t, repo, base+"~1", ".", map[string]string{"classes": "? the submodule is new, and is not checked out"})

	repo.In("classes").Git("init", "--quiet")
	expect(t, repo, base, ".", map[string]string{"classes": "? the submodule does not have its earlier commit"})
	if err := os.RemoveAll(repo.Path("classes")); err != nil {
		t.Fatal(err)
	}
	repo.Git("rm", "--quiet", "--cached", "classes")
	expect(t, repo, base, ".", map[string]string{"classes": "? the submodule was removed, and its files are not at hand"})
}

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{".gitattributes": "*.enc.yaml filter=rot\n", ".gitignore": "*.log\n"})
	ran := filepath.Join(t.TempDir(), "ran")
	for _, direction := range []string{"clean", "smudge"} {
		repo.Git("config", "filter.rot."+direction, "touch '"+ran+"'; tr a-z n-za-m")
	}
	for _, name := range []string{"same.enc.yaml", "edited.enc.yaml", "deleted.enc.yaml", "plain.yaml"} {
		repo.Write(name, "text")
	}
	repo.Commit()
	repo.Git("config", "core.fsmonitor", "touch '"+ran+"'; false")
	repo.Write("edited.enc.yaml", "other text")
	for _, path := range []string{ran, repo.Path("deleted.enc.yaml")} {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	const filtered = "? git stores it through a filter, which capi-ls does not run"
	expect(t, repo, "main", ".", map[string]string{
		"same.enc.yaml": "text", "plain.yaml": "text", "edited.enc.yaml": filtered, "deleted.enc.yaml": filtered,
	})
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program that the repository configures was run")
	}
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{"in/a.yaml": "a", "out/same.yaml": "b", "out/edited.yaml": "c"})
	repo.Write("out/edited.yaml", "d")
	repo.Commit()
	repo.Git("sparse-checkout", "set", "in")
	expect(t, repo, "HEAD~1", ".", map[string]string{
		"in/a.yaml": "a", "out/edited.yaml": "? it has changed, and the sparse checkout leaves it out",
	})
}

func TestShallowClones(t *testing.T) {
	origin := fixture.NewRepository(t, map[string]string{"a.yaml": "start"})
	start := origin.Git("rev-parse", "HEAD")
	origin.Git("checkout", "--quiet", "-b", "topic")
	origin.Write("b.yaml", "topic")
	origin.Commit()
	origin.Git("checkout", "--quiet", "main")
	origin.Write("a.yaml", "later")
	origin.Commit()
	origin.Git("clone", "--quiet", "--depth=1", "--branch=topic", "file://"+origin.Dir, "clone")
	clone := origin.In("clone")
	clone.Git("fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main", start)
	_, err := revision.AtCommit(t.Context(), "origin/main").Load(fixture.Load(t, clone.Dir))
	if err == nil || !strings.Contains(err.Error(), "where HEAD branched") {
		t.Errorf("got %v, want no comparison with the branch's tip", err)
	}
	expect(t, clone, start, ".", map[string]string{"a.yaml": "start"}) // the parent of HEAD needs no history
}

func TestTheEnvironmentOfAHook(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{"site/a.yaml": "old"})
	repo.Write("site/a.yaml", "new")
	t.Chdir(repo.Dir)
	t.Setenv("GIT_DIR", ".git")
	expect(t, repo, "main", "site", map[string]string{"site/a.yaml": "old"})

	// Here the environment is all that ties the folder to its repository.
	apart := filepath.Join(t.TempDir(), "repository.git")
	if err := os.Rename(".git", apart); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_DIR", apart)
	expect(t, repo, "main", "site", map[string]string{"site/a.yaml": "old"})
}

func TestWorkspacesKeepTodaysBorders(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{"gone/.capi-ls.yaml": "version: 1", "gone/a.yaml": "a", "split/b.yaml": "b"})
	repo.Git("rm", "--quiet", "-r", "gone")
	repo.Write("split/.capi-ls.yaml", "version: 1")
	expect(t, repo, "main", ".", map[string]string{"gone/a.yaml": "a"})
	expect(t, repo, "main", "split", map[string]string{"split/b.yaml": "b"})
}

func TestFilesOutsideTheWorkspaceAreOfThatTimeToo(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{
		".gitignore": "local.env\n", "local.env": "LOCAL=1", "values.env": "SIZE=small", "base/kustomization.yaml": "old",
		"site/.capi-ls.yaml": "{version: 1, variableFiles: [../values.env, ../local.env]}",
	})
	repo.Write("values.env", "SIZE=large")
	repo.Write("base/kustomization.yaml", "new")
	repo.Write("base/added.yaml", "new")
	base := loadAt(t, "main", repo.Path("site"))
	if diff := cmp.Diff(map[string]string{"SIZE": "small", "LOCAL": "1"}, base.Variables); diff != "" {
		t.Errorf("the variables (-want +got):\n%s", diff)
	}
	old, added := base.Read(repo.Path("base/kustomization.yaml")), base.Read(repo.Path("base/added.yaml"))
	if old.Text != "old" || added != nil {
		t.Errorf("got %q, and the added file %v", old.Text, added)
	}
}

func TestAnOlderCopy(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{
		".capi-ls.yaml": "version: 1", "shared.yaml": "shared", "old/a.yaml": "old", "old/gone.yaml": "gone", "new/a.yaml": "new",
	})
	for _, c := range []struct {
		old, asked string
		want       map[string]string
	}{
		{"old", "new", map[string]string{"shared.yaml": "shared", "new/a.yaml": "old", "new/gone.yaml": "gone"}},
		{"old/a.yaml", "new/a.yaml", map[string]string{"shared.yaml": "shared", "new/a.yaml": "old", "old/gone.yaml": "gone"}},
		{"old", "new/a.yaml", map[string]string{"shared.yaml": "shared", "old/a.yaml": "old", "old/gone.yaml": "gone"}},
	} {
		old, asked := filepath.Join(dir, c.old), filepath.Join(dir, c.asked)
		past, loaded, err := revision.AtPath(old, []string{asked}, []*workspace.Workspace{fixture.Load(t, asked)})
		if err != nil {
			t.Fatal(err)
		}
		base, err := past.Load(loaded[0])
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, state(base, dir)); diff != "" || loaded[0].File(filepath.Join(dir, "old", "a.yaml")) != nil {
			t.Errorf("%s for %s: the old state is part of the new, or it differs (-want +got):\n%s", c.old, c.asked, diff)
		}
	}
}
