// The type for each kind of handle, and where Go departs from the table of operations.

package main

import (
	"fmt"
	"strings"
)

type kind struct {
	name, docs, closing string
	// constants are the operations whose text never changes. Each is asked once, for a new handle.
	constants []string
}

var kinds = []kind{
	{name: "library"},
	{"workspace", "A Workspace is a folder whose processes are supervised, as the human or an agent sees it.",
		"Jobs go on, but ephemeral ones end with the last handle that came from one Open.", []string{"root", "actor"}},
	{"process", "A Process is one command that runs in the background, and outlives this program.",
		"The process goes on.", []string{"id"}},
	{"terminal", "A Terminal is a named shell that a person and agents share. It follows its name across restarts.",
		"The shell goes on; [Terminal.End] ends it.", []string{"name"}},
	{"viewer", "A Viewer is the person's side of a terminal: output to draw, and a way to send their keys.",
		"That detaches it.", nil},
	{"toolbox", "A Toolbox is one model's conversation with the tools. It remembers what that model has been shown.",
		"What the model has started goes on.", nil},
	{"session", "A Session is a child of this program, on a terminal or pipes. No policy judges it, and nothing in it is redacted.",
		"That kills the child and its descendants.", nil},
	{"screen", "A Screen is what a terminal would show for the bytes that a program wrote.", "", nil},
}

var (
	// Close frees a handle.
	renamed = map[string]string{"terminal.close": "End"}
	// Viewer.Read gives the same.
	leftOut = []string{"viewer.output"}
	// These take no context. Others that only compute may wait, in a remote workspace.
	neverWait = []string{"workspace.agent", "viewer.modes", "viewer.restore"}
	// These take a list of arguments too, though they are described as taking text.
	takeLists = []string{"workspace.start", "workspace.run"}
	// The optional parameters that are no options.
	positional = []string{"open.folder", "discover.folder", "toolbox.tools", "signal.signal", "call.arguments", "write.data"}
	// The options that Until and Workspace.WithKeeper stand for.
	saidOtherwise = []string{"ends_on_input", "keeper"}
	// The parameters with which a write waits.
	waiting = []string{"wait", "pattern", "quiet", "max_chars"}
)

// handles gives the source of the handles with their methods, and that of their options.
func handles(operations []operation, t *types) (source, options string) {
	all := append([]kind{}, kinds...)
	known := []string{"stream"}
	for _, k := range kinds {
		known = append(known, k.name)
	}
	for _, o := range operations {
		if !contains(known, o.On) {
			known = append(known, o.On)
			all = append(all, kind{name: o.On, docs: fmt.Sprintf("A %s is a handle.", exported(o.On))})
		}
	}
	for _, k := range all {
		t.taken[exported(k.name)] = true
	}
	structs := &optionStructs{bodies: map[string]string{}}
	for _, k := range all {
		source += k.declaration()
		for _, o := range operations {
			switch {
			case o.On != k.name || contains(leftOut, o.On+"."+o.Name):
			case contains(k.constants, o.Name):
				source += about(exported(o.Name), o.Description)
				source += fmt.Sprintf("func %s %s() string { return %s.%s }\n\n", receiver(o.On), exported(o.Name), o.On[:1], o.Name)
			default:
				for _, m := range methodsOf(o, t) {
					source += m.source(t, structs)
				}
			}
		}
	}
	return source, structs.source
}

func receiver(kind string) string { return fmt.Sprintf("(%s *%s)", kind[:1], exported(kind)) }

// declaration is its struct, its decoder and Close.
func (k kind) declaration() string {
	if k.name == "library" {
		return ""
	}
	fields, asks := "", ""
	for _, name := range k.constants {
		fields += name + " string\n"
		asks += fmt.Sprintf("if v.%s, err = compute(v.handle, newArguments(%q), asJSON[string]); err != nil {\nv.Close()\nreturn nil, err\n}\n", name, name)
	}
	return strings.NewReplacer("TYPE", exported(k.name), "FIELDS", fields, "ASKS", asks, "RECEIVER", receiver(k.name), "SELF", k.name[:1]).Replace(
		comment(k.docs) + `type TYPE struct {
			handle *handle
			FIELDS}

		func asTYPE(r *reply) (v *TYPE, err error) {
			v = &TYPE{handle: newHandle(r.takeObject())}
			ASKSreturn v, nil
		}

		` + comment("Close frees the handle. "+k.closing+" The error is always nil.") + `func RECEIVER Close() error {
			SELF.handle.close()
			return nil
		}

		`)
}
