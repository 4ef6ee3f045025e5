package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
)

var (
	modulesWithFlags = []string{
		kubernetesModule, "k8s.io/apiserver", "k8s.io/component-base", "k8s.io/controller-manager", "k8s.io/cloud-provider",
	}
	flagLibraries = []string{
		"github.com/spf13/pflag", "github.com/spf13/cobra", "k8s.io/component-base/cli/flag", "k8s.io/component-base/featuregate",
	}
	pluginFlags = []string{"enable-admission-plugins", "disable-admission-plugins"}
)

// source holds those packages of a release that deal with flags. Compiling a component would take minutes, and this takes a second.
// The types of all other packages stay unknown.
type source struct {
	// folders has the folder of each of modulesWithFlags.
	folders   map[string]string
	files     *token.FileSet
	info      *types.Info
	packages  map[string]*types.Package
	functions map[*types.Func]*ast.FuncDecl
	// unnamed are the definitions whose flag has no constant name.
	unnamed []string
}

func (r *release) readSource() (err error) {
	s := &source{
		folders: map[string]string{}, files: token.NewFileSet(),
		packages: map[string]*types.Package{}, functions: map[*types.Func]*ast.FuncDecl{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	for _, module := range modulesWithFlags {
		if s.folders[module], err = download(module, r.version); err != nil {
			return err
		}
	}
	r.inSource = flagSets{}
	for _, component := range kubeflags.Components {
		if r.inSource[component], err = s.flagsOf(component); err != nil {
			return err
		}
	}
	r.unnamed = s.unnamed
	plugins, err := s.admissionPlugins()
	if err != nil {
		return err
	}
	for _, name := range pluginFlags {
		flag := r.inSource[kubeflags.APIServer][name]
		flag.Values = plugins
		r.inSource[kubeflags.APIServer][name] = flag
	}
	r.clouds, err = cloudsIn(filepath.Join(s.folders[kubernetesModule], "pkg/cloudprovider/providers/providers.go"))
	if errors.Is(err, fs.ErrNotExist) { // the file went with the last of them
		return nil
	}
	return err
}

var errNoFlags = errors.New("the package has no flags")

// Import checks the types of a package, if it deals with flags.
func (s *source) Import(path string) (*types.Package, error) {
	module := slices.IndexFunc(modulesWithFlags, func(module string) bool { return strings.HasPrefix(path+"/", module+"/") })
	if known := s.packages[path]; known != nil {
		return known, nil
	} else if module < 0 {
		return nil, errNoFlags
	}
	linux := build.Default
	linux.GOOS = "linux"
	found, err := linux.ImportDir(s.folders[modulesWithFlags[module]]+strings.TrimPrefix(path, modulesWithFlags[module]), 0)
	if err != nil || !slices.ContainsFunc(found.Imports, func(other string) bool { return slices.Contains(flagLibraries, other) }) {
		return nil, errors.Join(errNoFlags, err)
	}
	var files []*ast.File
	for _, name := range found.GoFiles {
		file, err := parser.ParseFile(s.files, filepath.Join(found.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	checker := types.Config{Importer: s, Error: func(error) {}} // what is left out causes errors
	s.packages[path], _ = checker.Check(path, s.files, files, s.info)
	for _, file := range files {
		for _, declaration := range file.Decls {
			if function, isFunction := declaration.(*ast.FuncDecl); isFunction && s.info.Defs[function.Name] != nil {
				s.functions[s.info.Defs[function.Name].(*types.Func)] = function
			}
		}
	}
	return s.packages[path], nil
}

var commandMaker = regexp.MustCompile(`^New\w+Command$`)

// flagsOf returns the flags with constant names that are defined in the functions which a component's command leads to.
func (s *source) flagsOf(component kubeflags.Component) (map[string]flagSpec, error) {
	app, err := s.Import(kubernetesModule + "/cmd/" + string(component) + "/app")
	if err != nil {
		return nil, err
	}
	flags, notes, seen := map[string]flagSpec{}, map[string]string{}, map[*ast.FuncDecl]bool{}
	var visit func(types.Object)
	visit = func(object types.Object) {
		for _, function := range s.bodiesOf(object) {
			if seen[function] {
				continue
			}
			seen[function] = true
			for node := range ast.Preorder(function) {
				switch node := node.(type) {
				case *ast.Ident:
					visit(s.info.Uses[node])
				case *ast.CallExpr:
					s.readCall(node, flags, notes)
				}
			}
		}
	}
	for _, name := range app.Scope().Names() {
		if commandMaker.MatchString(name) {
			visit(app.Scope().Lookup(name))
		}
	}
	delete(flags, "help")
	for name, flag := range flags {
		flag.Deprecated = notes[name]
		flags[name] = flag
	}
	return flags, nil
}

// bodiesOf returns the declaration of a function. For the method of an interface, it returns those of that name in its package.
func (s *source) bodiesOf(object types.Object) (bodies []*ast.FuncDecl) {
	function, isFunction := object.(*types.Func)
	if !isFunction {
		return nil
	} else if body := s.functions[function.Origin()]; body != nil {
		return []*ast.FuncDecl{body}
	}
	for other, body := range s.functions {
		if other.Pkg() == function.Pkg() && other.Name() == function.Name() {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

var (
	// definer matches the methods of a flag set that define a flag, and captures the type.
	definer  = regexp.MustCompile(`^(?:(\w*)VarP?F?|(Bool|String|Int\d*|Float64|Duration)P?)$`)
	flagName = regexp.MustCompile(`^[a-z][a-z\d_-]*$`)
)

// constantsElsewhere gives the names of flags that the source takes from a package which we do not read.
var constantsElsewhere = map[string]string{"cadvisorflags.HousekeepingInterval": "housekeeping-interval"}

// readCall notes the flag that a call defines, takes over from a library, or deprecates.
func (s *source) readCall(call *ast.CallExpr, flags map[string]flagSpec, notes map[string]string) {
	callee, _ := call.Fun.(*ast.Ident)
	if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
		callee = method.Sel
	}
	if callee == nil || len(call.Args) < 2 {
		return
	}
	name := s.nameAmong(call.Args[:min(len(call.Args), 3)])
	if strings.HasSuffix(callee.Name, "Deprecated") {
		notes[name] = types.ExprString(call.Args[len(call.Args)-1])
	}
	var flag flagSpec
	if match := definer.FindStringSubmatch(callee.Name); match != nil && len(call.Args) >= 3 {
		flag.Type = strings.ToLower(match[1] + match[2])
	} else if !strings.Contains(strings.ToLower(callee.Name), "register") || !s.takesFlagSet(callee) {
		return
	}
	if flagName.MatchString(name) {
		flags[name] = flag
	} else if name == "" {
		s.unnamed = append(s.unnamed, types.ExprString(&ast.CallExpr{Fun: callee, Args: call.Args[:min(len(call.Args), 3)]}))
	}
}

// nameAmong returns the first constant string, with dashes for underscores, or "".
func (s *source) nameAmong(arguments []ast.Expr) string {
	for _, argument := range arguments {
		if value := s.info.Types[argument].Value; value != nil && value.Kind() == constant.String {
			return strings.ReplaceAll(constant.StringVal(value), "_", "-")
		} else if name := constantsElsewhere[types.ExprString(argument)]; name != "" {
			return name
		}
	}
	return ""
}

func (s *source) takesFlagSet(callee *ast.Ident) bool {
	isFlagSet := func(parameter *ast.Field) bool {
		return strings.HasSuffix(types.ExprString(parameter.Type), ".FlagSet")
	}
	return slices.ContainsFunc(s.bodiesOf(s.info.Uses[callee]), func(function *ast.FuncDecl) bool {
		return slices.ContainsFunc(function.Type.Params.List, isFlagSet)
	})
}

var pluginName = regexp.MustCompile(`\bPluginName\s+(?:string\s+)?= "(\w+)"`)

func (s *source) admissionPlugins() (names []string, err error) {
	read := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		if match := pluginName.FindSubmatch(content); match != nil {
			names = append(names, string(match[1]))
		}
		return err
	}
	err = errors.Join(filepath.WalkDir(s.folders[kubernetesModule]+"/plugin/pkg/admission", read),
		filepath.WalkDir(s.folders["k8s.io/apiserver"]+"/pkg/admission/plugin", read))
	return names, err
}
