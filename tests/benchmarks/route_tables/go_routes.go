// Prints the route tables that gin, echo, chi and gorilla/mux build for a program that cannot be compiled here.
//
// The program's own code is interpreted from its main functions. Calls of those routers go to the
// real libraries. Every other library gives an unknown value, and runs the functions it is handed.
// Both sides of an unknown condition run, and an unknown part of a path is empty.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi"
	"github.com/gorilla/mux"
	"github.com/labstack/echo"
)

type (
	value   = any // nil is unknown
	tuple   []value
	outside string
	real    struct{ reflect.Value }
	cell    struct{ value value }
	list    struct{ keys, items []value }
	record  struct {
		kind   *kind
		fields map[string]value
	}
	kind struct {
		spec    ast.Expr
		scope   *scope
		methods map[string]*function
	}
	function struct {
		signature *ast.FuncType
		body      *ast.BlockStmt
		scope     *scope
		receiver  *ast.FieldList
		self      value
	}
	lazy  func() value
	scope struct {
		names  map[string]*cell
		parent *scope
	}
	module struct {
		scope   *scope
		name    string
		imports []*module
		starts  []func()
	}
	frame struct {
		result value
		unsure int
	}
)

var (
	files    = token.NewFileSet()
	tables   []func()
	active   = map[*ast.BlockStmt]int{}
	runs     = map[*ast.BlockStmt]int{}
	results  = map[*ast.BlockStmt]value{}
	reached  = map[token.Pos]bool{}
	declares = regexp.MustCompile(`^((?i:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)|Any|Handler?(Func)?|Add|Match|Group|Static\w*|File|Route|Mount|With|Method(s|Func)?|Path(Prefix)?|Subrouter|NewRoute)$`)
	verb     = regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE|Post|Patch|HandleFunc)$`)
	kept     = map[string]value{}
	// What a library is handed before main, such as a command, runs after every init.
	isStarting  bool
	waiting     []value
	inside      = map[any]bool{}
	leavesAlone = regexp.MustCompile(`^(Use|Name|StrictSlash|SkipClean|Host|Schemes|Headers\w*|Queries|MatcherFunc)$`)
	versions    = regexp.MustCompile(`/v\d+$`)
)

func inner(parent *scope) *scope { return &scope{map[string]*cell{}, parent} }

func (s *scope) find(name string) *cell {
	for ; s != nil; s = s.parent {
		if it := s.names[name]; it != nil {
			if compute, ok := it.value.(lazy); ok {
				it.value = nil
				it.value = compute()
			}
			return it
		}
	}
	return nil
}

func text(it value) string { found, _ := it.(string); return found }

func (s *scope) kindOf(written ast.Expr) *kind {
	switch it := written.(type) {
	case *ast.StarExpr:
		return s.kindOf(it.X)
	case *ast.IndexExpr:
		return s.kindOf(it.X)
	case *ast.StructType, *ast.ArrayType, *ast.MapType:
		return &kind{spec: it, scope: s}
	}
	found, _ := s.eval(written).(*kind)
	return found
}

func (k *kind) fields() (names []string, types []ast.Expr, embedded []string) {
	if spec, ok := k.spec.(*ast.StructType); ok {
		for _, field := range spec.Fields.List {
			for _, name := range field.Names {
				names, types = append(names, name.Name), append(types, field.Type)
			}
			if field.Names == nil {
				name := ""
				ast.Inspect(field.Type, func(node ast.Node) bool {
					if it, ok := node.(*ast.Ident); ok {
						name = it.Name
					}
					return true
				})
				names, types, embedded = append(names, name), append(types, field.Type), append(embedded, name)
			}
		}
	}
	return
}

func zero(k *kind) value {
	if k != nil {
		switch k.spec.(type) {
		case *ast.StructType:
			return &record{k, map[string]value{}}
		case *ast.ArrayType, *ast.MapType:
			return &list{}
		}
	}
	return nil
}

func member(holder value, name string, depth int) value {
	switch it := holder.(type) {
	case *module:
		if found := it.scope.find(name); found != nil {
			return found.value
		}
	case outside:
		if it == "net/http" && strings.HasPrefix(name, "Method") {
			return strings.ToUpper(name[len("Method"):])
		}
		return it + "." + outside(name)
	case real:
		if method := it.MethodByName(name); method.IsValid() && declares.MatchString(name) {
			return real{method}
		} else if name == "StaticFS" {
			return member(it, "Static", depth) // The packaged echo and gin are older than these two.
		} else if name == "Match" {
			return func(given []value) value {
				for _, method := range given[0].(*list).items {
					declare(member(it, "Handle", depth).(real), []value{method, given[1]})
				}
				return it
			}
		} else if leavesAlone.MatchString(name) {
			return func([]value) value { return it }
		} else if name == "RouterGroup" {
			return it
		}
	case *record:
		if found, ok := it.fields[name]; ok {
			return found
		}
		if method := it.kind.methods[name]; method != nil {
			bound := *method
			bound.self = it
			return &bound
		}
		names, types, embedded := it.kind.fields()
		for at, field := range names {
			if field == name {
				it.fields[name] = zero(it.kind.scope.kindOf(types[at]))
				return it.fields[name]
			}
		}
		for _, field := range embedded {
			if depth < 5 && field != name {
				if found := member(member(it, field, depth+1), name, depth+1); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

func (s *scope) literal(node *ast.CompositeLit, k *kind) value {
	if node.Type != nil {
		k = s.kindOf(node.Type)
	}
	made := zero(k)
	var element *kind
	if k != nil {
		switch it := k.spec.(type) {
		case *ast.ArrayType:
			element = k.scope.kindOf(it.Elt)
		case *ast.MapType:
			element = k.scope.kindOf(it.Value)
		}
	}
	for at, part := range node.Elts {
		var key ast.Expr
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			key, part = pair.Key, pair.Value
		}
		var held value
		if nested, ok := part.(*ast.CompositeLit); ok {
			held = s.literal(nested, element)
		} else {
			held = s.eval(part)
		}
		switch it := made.(type) {
		case *list:
			var own value = strconv.Itoa(at)
			if key != nil {
				own = s.eval(key)
			}
			it.keys, it.items = append(it.keys, own), append(it.items, held)
		case *record:
			if name, ok := key.(*ast.Ident); ok {
				it.fields[name.Name] = held
			} else if names, _, _ := k.fields(); at < len(names) {
				it.fields[names[at]] = held
			}
		default:
			handOver(held)
		}
	}
	return made
}

func handOver(given ...value) {
	for _, it := range given {
		if callback, ok := it.(*function); ok && isStarting {
			waiting = append(waiting, callback)
		} else if ok {
			callback.call(nil)
		}
	}
}

func (s *scope) eval(node ast.Expr) value {
	switch it := node.(type) {
	case *ast.BasicLit:
		if unquoted, err := strconv.Unquote(it.Value); err == nil {
			return unquoted
		}
	case *ast.Ident:
		if found := s.find(it.Name); found != nil {
			return found.value
		}
		return outside(it.Name)
	case *ast.ParenExpr:
		return s.eval(it.X)
	case *ast.StarExpr:
		return s.eval(it.X)
	case *ast.TypeAssertExpr:
		return s.eval(it.X)
	case *ast.UnaryExpr:
		if operand := s.eval(it.X); it.Op == token.AND {
			return operand
		}
	case *ast.BinaryExpr:
		left, right := s.eval(it.X), s.eval(it.Y)
		if it.Op == token.ADD && text(left)+text(right) != "" {
			return text(left) + text(right)
		}
		if text(left) != "" && text(right) != "" && (it.Op == token.EQL || it.Op == token.NEQ) {
			return (left == right) == (it.Op == token.EQL)
		}
	case *ast.SelectorExpr:
		return member(s.eval(it.X), it.Sel.Name, 0)
	case *ast.IndexExpr:
		holder, key := s.eval(it.X), text(s.eval(it.Index))
		if listed, ok := holder.(*list); ok {
			for at, own := range listed.keys {
				if key != "" && (text(own) == key || own == nil && strconv.Itoa(at) == key) {
					return listed.items[at]
				}
			}
		} else if generic, ok := holder.(*function); ok {
			return generic
		}
	case *ast.FuncLit:
		return &function{signature: it.Type, body: it.Body, scope: s}
	case *ast.CompositeLit:
		return s.literal(it, nil)
	case *ast.CallExpr:
		return s.call(it)
	}
	return nil
}

func (s *scope) call(node *ast.CallExpr) value {
	callee := s.eval(node.Fun)
	var given []value
	for _, it := range node.Args {
		given = append(given, s.eval(it))
	}
	if node.Ellipsis.IsValid() {
		if spread, ok := given[len(given)-1].(*list); ok {
			given = append(given[:len(given)-1], spread.items...)
		}
	}
	switch it := callee.(type) {
	case *function:
		return it.call(given)
	case *kind:
		return append(given, nil)[0]
	case func([]value) value:
		return it(given)
	case real:
		reached[node.Lparen] = true
		return declare(it, given)
	case outside:
		if it == "new" || it == "make" {
			return zero(s.kindOf(node.Args[0]))
		}
		return library(string(it), given)
	}
	handOver(given...)
	return nil
}

func library(name string, given []value) value {
	var texts []string
	var loose []any
	for _, it := range given {
		texts, loose = append(texts, text(it)), append(loose, text(it))
	}
	switch name {
	case "github.com/gin-gonic/gin.New", "github.com/gin-gonic/gin.Default":
		engine := gin.New()
		tables = append(tables, func() {
			for _, it := range engine.Routes() {
				fmt.Printf("%s\t%s\n", it.Method, it.Path)
			}
		})
		return real{reflect.ValueOf(engine)}
	case "github.com/labstack/echo.New", "github.com/labstack/echo.NewWithConfig":
		engine := echo.New()
		tables = append(tables, func() {
			for _, it := range engine.Routes() {
				fmt.Printf("%s\t%s\n", it.Method, it.Path)
			}
		})
		return real{reflect.ValueOf(engine)}
	case "github.com/go-chi/chi.NewRouter", "github.com/go-chi/chi.NewMux":
		router := chi.NewRouter()
		tables = append(tables, func() {
			_ = chi.Walk(router, func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
				if !inside[router] {
					fmt.Printf("%s\t%s\n", method, strings.ReplaceAll(path, "/*/", "/"))
				}
				return nil
			})
		})
		return real{reflect.ValueOf(router)}
	case "github.com/gorilla/mux.NewRouter":
		router := mux.NewRouter()
		tables = append(tables, func() { _ = router.Walk(printGorilla) })
		return real{reflect.ValueOf(router)}
	case "net/http.StripPrefix":
		return given[1]
	case "copy":
		into, isList := given[0].(*list)
		if from, ok := given[1].(*list); ok && isList {
			*into = *from
		}
	case "append":
		before, _ := given[0].(*list)
		if before == nil {
			before = &list{}
		}
		items := append(append([]value{}, before.items...), given[1:]...)
		if len(items) > 500 {
			items = items[:500]
		}
		return &list{make([]value, len(items)), items}
	case "string", "strings.TrimSuffix", "strings.TrimRight":
		return given[0]
	case "path.Join":
		return path.Join(texts...)
	case "fmt.Sprintf":
		return fmt.Sprintf(strings.ReplaceAll(texts[0], "%d", "%s"), loose[1:]...)
	}
	// A library may keep a router for the program.
	if before, after, ok := strings.Cut(name, ".Set"); ok && len(given) == 1 && holdsRouter(given, 2) {
		kept[before+".Get"+after] = given[0]
	}
	handOver(given...)
	return kept[name]
}

func printGorilla(route *mux.Route, _ *mux.Router, _ []*mux.Route) error {
	path, _ := route.GetPathTemplate()
	if pattern, _ := route.GetPathRegexp(); !strings.HasSuffix(pattern, "$") {
		path = strings.TrimSuffix(path, "/") + "/*"
	}
	methods, err := route.GetMethods()
	if err != nil {
		methods = []string{"ANY"}
	}
	if _, ok := route.GetHandler().(http.HandlerFunc); ok {
		for _, method := range methods {
			fmt.Printf("%s\t%s\n", method, path)
		}
	}
	return nil
}

// routerIn finds the router that a handler is, or that a struct holds.
func routerIn(handler value) http.Handler {
	if own, ok := handler.(*record); ok {
		for _, field := range own.fields {
			if it, ok := field.(real); ok {
				handler = it
			}
		}
	}
	if it, ok := handler.(real); ok {
		if router, ok := it.Interface().(http.Handler); ok {
			inside[router] = true
			return router
		}
	}
	return http.NotFoundHandler()
}

// declare calls the real router. Handlers do nothing, and middleware is left out.
func declare(method real, given []value) (result value) {
	defer func() {
		// A router may refuse a route that both sides of a condition add.
		if refusal := recover(); refusal != nil {
			fmt.Fprintln(os.Stderr, "skipped:", refusal)
		}
	}()
	shape := method.Type()
	var arguments []reflect.Value
	for at := 0; at < shape.NumIn(); at++ {
		wanted, own := shape.In(at), append(given, make([]value, at+1)...)[at]
		isRest := shape.IsVariadic() && at == shape.NumIn()-1
		isGroup := shape.NumOut() == 1 && (strings.HasSuffix(shape.Out(0).String(), "Group") || shape.Out(0).String() == "chi.Router")
		switch listed, _ := own.(*list); {
		case isRest && wanted.Elem().Name() == "HandlerFunc" && !isGroup:
			arguments = append(arguments, reflect.ValueOf(gin.HandlerFunc(func(*gin.Context) {})))
		case isRest && wanted.Elem().Kind() == reflect.String:
			for _, it := range given[at:] {
				arguments = append(arguments, reflect.ValueOf(text(it)))
			}
		case isRest:
		case wanted.String() == "http.Handler":
			arguments = append(arguments, reflect.ValueOf(routerIn(own)))
		case wanted.String() == "func(chi.Router)":
			arguments = append(arguments, reflect.ValueOf(func(router chi.Router) {
				if callback, ok := own.(*function); ok {
					callback.call([]value{real{reflect.ValueOf(router)}})
				}
			}))
		case wanted.Kind() == reflect.Func && wanted.NumIn() == 2:
			arguments = append(arguments, reflect.ValueOf(http.NotFound))
		case wanted.Kind() == reflect.String:
			if _, ok := own.(string); !ok && at == 0 && !isGroup && shape.NumIn() > 1 {
				return nil
			}
			// chi refuses a mount whose unknown start was its slash.
			if strings.Contains(shape.String(), "(string, func(chi") || strings.HasSuffix(shape.String(), "(string, http.Handler)") {
				own = "/" + strings.TrimPrefix(text(own), "/")
			}
			arguments = append(arguments, reflect.ValueOf(text(own)))
		case wanted.Kind() == reflect.Func:
			arguments = append(arguments, reflect.ValueOf(echo.NotFoundHandler))
		case wanted.Kind() == reflect.Slice && listed != nil:
			var texts []string
			for _, it := range listed.items {
				texts = append(texts, text(it))
			}
			arguments = append(arguments, reflect.ValueOf(texts))
		default:
			arguments = append(arguments, reflect.Zero(wanted))
		}
	}
	for _, it := range method.Call(arguments) {
		if it.Kind() == reflect.Interface {
			it = it.Elem()
		}
		return real{it}
	}
	return nil
}

func holdsRouter(given []value, depth int) bool {
	for _, it := range given {
		switch own := it.(type) {
		case real:
			return true
		case *record:
			for _, field := range own.fields {
				if depth < 2 && holdsRouter([]value{field}, depth+1) {
					return true
				}
			}
		}
	}
	return false
}

func (f *function) call(given []value) value {
	// The rest of a program is far too large to run for each of its callers.
	most := 300
	if holdsRouter(append([]value{f.self}, given...), 0) {
		most = 5000
	}
	if f.body == nil || active[f.body] > 1 || runs[f.body] > most {
		return results[f.body]
	}
	runs[f.body]++
	active[f.body]++
	s, running := inner(f.scope), &frame{}
	if f.receiver != nil && f.receiver.List[0].Names != nil {
		s.names[f.receiver.List[0].Names[0].Name] = &cell{f.self}
	}
	for _, field := range f.signature.Params.List {
		for _, name := range field.Names {
			var own value
			if _, ok := field.Type.(*ast.Ellipsis); ok {
				own = &list{make([]value, len(given)), given}
			} else if len(given) > 0 {
				own, given = given[0], given[1:]
			}
			s.names[name.Name] = &cell{own}
		}
	}
	var named []*cell
	if f.signature.Results != nil {
		for _, field := range f.signature.Results.List {
			for _, name := range field.Names {
				s.names[name.Name] = &cell{}
				named = append(named, s.names[name.Name])
			}
		}
	}
	s.run(f.body, running)
	if running.result == nil && named != nil {
		running.result = named[0].value
	}
	active[f.body]--
	results[f.body] = running.result
	return running.result
}

func (s *scope) assign(target ast.Expr, held value, isNew bool) {
	switch it := target.(type) {
	case *ast.Ident:
		if found := s.find(it.Name); found != nil && !isNew {
			if held != nil {
				found.value = held
			}
		} else {
			s.names[it.Name] = &cell{held}
		}
	case *ast.SelectorExpr:
		switch holder := s.eval(it.X).(type) {
		case *record:
			holder.fields[it.Sel.Name] = held
		case *module:
			holder.scope.assign(it.Sel, held, false)
		default:
			handOver(held)
		}
	case *ast.IndexExpr:
		if holder, ok := s.eval(it.X).(*list); ok && len(holder.items) < 500 {
			holder.keys, holder.items = append(holder.keys, s.eval(it.Index)), append(holder.items, held)
		}
	}
}

func (s *scope) values(nodes []ast.Expr, count int) []value {
	var found []value
	for _, it := range nodes {
		if own := s.eval(it); reflect.TypeOf(own) == reflect.TypeOf(tuple{}) {
			found = append(found, own.(tuple)...)
		} else {
			found = append(found, own)
		}
	}
	return append(found, make([]value, count)...)
}

func (s *scope) perhaps(node ast.Stmt, running *frame) {
	running.unsure++
	inner(s).run(node, running)
	running.unsure--
}

// run says whether the function has returned for certain.
func (s *scope) run(node ast.Stmt, running *frame) bool {
	switch it := node.(type) {
	case *ast.BlockStmt:
		own := inner(s)
		for _, statement := range it.List {
			if own.run(statement, running) {
				return true
			}
		}
	case *ast.LabeledStmt:
		return s.run(it.Stmt, running)
	case *ast.ExprStmt:
		s.eval(it.X)
	case *ast.SendStmt:
		s.eval(it.Value)
	case *ast.GoStmt:
		s.eval(it.Call)
	case *ast.DeferStmt:
		s.eval(it.Call)
	case *ast.DeclStmt:
		s.declare(it.Decl.(*ast.GenDecl), s, func(start func()) { start() })
	case *ast.AssignStmt:
		for at, held := range s.values(it.Rhs, len(it.Lhs))[:len(it.Lhs)] {
			if it.Tok == token.ADD_ASSIGN {
				held = text(s.eval(it.Lhs[at])) + text(held)
			}
			if whole, ok := held.(string); !ok || len(whole) < 500 {
				s.assign(it.Lhs[at], held, it.Tok == token.DEFINE)
			}
		}
	case *ast.ReturnStmt:
		found := s.values(it.Results, 0)
		if len(found) > 0 && found[0] != nil && !isOutside(found[0]) {
			if running.result = found[0]; len(found) > 1 {
				running.result = tuple(found)
			}
		}
		return running.unsure == 0
	case *ast.IfStmt:
		own := inner(s)
		own.run(it.Init, running)
		if outcome, ok := own.eval(it.Cond).(bool); ok && outcome {
			return own.run(it.Body, running)
		} else if ok {
			return own.run(it.Else, running)
		}
		own.perhaps(it.Body, running)
		own.perhaps(it.Else, running)
	case *ast.ForStmt:
		turns, counter := 1, ""
		if test, ok := it.Cond.(*ast.BinaryExpr); ok && test.Op == token.LSS {
			size, isCall := test.Y.(*ast.CallExpr)
			if name, ok := test.X.(*ast.Ident); ok && isCall && len(size.Args) == 1 {
				if over, ok := s.eval(size.Args[0]).(*list); ok {
					turns, counter = len(over.items), name.Name
				}
			}
		}
		for turn := 0; turn < turns; turn++ {
			(&scope{map[string]*cell{counter: {strconv.Itoa(turn)}}, s}).perhaps(it.Body, running)
		}
	case *ast.RangeStmt:
		over, _ := s.eval(it.X).(*list)
		if over == nil {
			over = &list{[]value{nil}, []value{nil}}
		}
		for at, item := range over.items {
			own := inner(s)
			own.assign(it.Key, over.keys[at], true)
			own.assign(it.Value, item, true)
			own.perhaps(it.Body, running)
		}
	case *ast.SwitchStmt:
		own := inner(s)
		own.run(it.Init, running)
		own.cases(text(own.eval(it.Tag)), it.Body, running)
	case *ast.TypeSwitchStmt:
		own := inner(s)
		own.run(it.Assign, running)
		own.cases("", it.Body, running)
	}
	return false
}

func isOutside(it value) bool { _, ok := it.(outside); return ok }

func (s *scope) cases(tag string, body *ast.BlockStmt, running *frame) {
	for _, it := range body.List {
		clause := it.(*ast.CaseClause)
		fits := tag == "" || clause.List == nil
		for _, own := range clause.List {
			fits = fits || text(s.eval(own)) == tag
		}
		if fits {
			s.perhaps(&ast.BlockStmt{List: clause.Body}, running)
		}
	}
}

func (s *scope) declare(node *ast.GenDecl, home *scope, later func(func())) {
	for _, spec := range node.Specs {
		switch it := spec.(type) {
		case *ast.TypeSpec:
			home.names[it.Name.Name] = &cell{&kind{it.Type, s, map[string]*function{}}}
		case *ast.ValueSpec:
			for at, name := range it.Names {
				at, name := at, name.Name
				own := &cell{lazy(func() value {
					if it.Values == nil {
						return zero(s.kindOf(it.Type))
					}
					return s.values(it.Values, len(it.Names))[at]
				})}
				home.names[name] = own
				later(func() { home.find(name) })
			}
		}
	}
}

func load(root string) (map[string]*module, []*ast.File) {
	modules, homes := map[string]*module{}, map[*ast.File]*module{}
	paths := map[string]string{}
	var parsed []*ast.File
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "vendor" || entry.Name() == "node_modules" {
			return fs.SkipDir
		} else if entry.IsDir() {
			paths[name] = paths[filepath.Dir(name)] + "/" + entry.Name()
			if manifest, err := os.ReadFile(name + "/go.mod"); err == nil {
				paths[name] = string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(manifest)[1])
			}
		} else if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			if file, _ := parser.ParseFile(files, name, nil, parser.SkipObjectResolution); file != nil {
				key := paths[filepath.Dir(name)]
				if modules[key] == nil {
					modules[key] = &module{scope: inner(nil), name: file.Name.Name}
				}
				homes[file], parsed = modules[key], append(parsed, file)
			}
		}
		return nil
	})
	var methods []func()
	for _, file := range parsed {
		home := homes[file]
		s := inner(home.scope)
		for _, it := range file.Imports {
			key, _ := strconv.Unquote(it.Path.Value)
			plain := versions.ReplaceAllString(key, "")
			name, held := path.Base(plain), value(outside(plain))
			if own := modules[key]; own != nil {
				name, held, home.imports = own.name, own, append(home.imports, own)
			}
			if it.Name != nil {
				name = it.Name.Name
			}
			s.names[name] = &cell{held}
		}
		for _, declared := range file.Decls {
			switch it := declared.(type) {
			case *ast.GenDecl:
				s.declare(it, home.scope, func(start func()) { home.starts = append(home.starts, start) })
			case *ast.FuncDecl:
				own := &function{signature: it.Type, body: it.Body, scope: s, receiver: it.Recv}
				if it.Recv != nil {
					methods = append(methods, func() {
						if k := s.kindOf(it.Recv.List[0].Type); k != nil && k.methods != nil {
							k.methods[it.Name.Name] = own
						}
					})
				} else if it.Name.Name == "init" {
					home.starts = append(home.starts, func() { own.call(nil) })
				} else {
					home.scope.names[it.Name.Name] = &cell{own}
				}
			}
		}
	}
	for _, add := range methods {
		add()
	}
	return modules, parsed
}

func (m *module) start(started map[*module]bool) {
	if !started[m] {
		started[m] = true
		for _, it := range m.imports {
			it.start(started)
		}
		for _, start := range m.starts {
			start()
		}
	}
}

func main() {
	gin.SetMode(gin.ReleaseMode)
	gin.DefaultWriter = io.Discard
	modules, parsed := load(os.Args[1])
	var keys []string
	for key := range modules {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	started := map[*module]bool{}
	for _, key := range keys {
		if it := modules[key]; it.name == "main" {
			isStarting, waiting = true, nil
			it.start(started)
			isStarting = false
			handOver(append(waiting, member(it, "main", 0))...)
		}
	}
	for _, print := range tables {
		print()
	}
	// A check of this program itself: what looks like a route, and was never run.
	for _, file := range parsed {
		ast.Inspect(file, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 1 && !reached[call.Lparen] {
				if callee, ok := call.Fun.(*ast.SelectorExpr); ok && verb.MatchString(callee.Sel.Name) {
					fmt.Fprintln(os.Stderr, "not reached:", files.Position(call.Lparen))
				}
			}
			return true
		})
	}
}
