// An operation as methods.

package main

import (
	"fmt"
	"strings"
)

type method struct {
	operation
	// name is Go's, and optionsName that of its options without "Options".
	name, optionsName string
	// takesList says that its command is a list of arguments.
	takesList bool
}

// methodsOf gives two for an operation with two results, or with two forms of command.
func methodsOf(o operation, t *types) []method {
	name := exported(o.Name)
	o.Description = strings.ReplaceAll(o.Description, "\n", "\n\n")
	m := method{operation: o, name: name, optionsName: name}
	if other := renamed[o.On+"."+o.Name]; other != "" {
		m.name = other
	} else if o.On == "library" && t.taken[name] {
		m.name = "New" + name
	}
	if o.Result.Either != nil {
		return m.withAndWithoutWait()
	}
	for _, p := range o.Parameters {
		if isCommand(p) && (p.Type == "any" || contains(takeLists, o.On+"."+o.Name)) {
			list := m
			list.name, list.takesList = m.name+"Args", true
			list.Description = fmt.Sprintf("As %s, for a program and its arguments, which are kept word for word.", m.name)
			return []method{m, list}
		}
	}
	return []method{m}
}

// Elsewhere `command` is the optional id of a terminal's command.
func isCommand(p parameter) bool { return p.Required && (p.Name == "cmd" || p.Name == "command") }

func (m method) withAndWithoutWait() []method {
	plain, waits := m, m
	plain.Parameters, waits.Parameters = nil, nil
	for _, p := range m.Parameters {
		if !contains(waiting, p.Name) {
			plain.Parameters = append(plain.Parameters, p)
		}
		if p.Name == "wait" {
			p.Required, p.Description = true, ""
		}
		waits.Parameters = append(waits.Parameters, p)
	}
	plain.Result, waits.Result = m.Result.Either[0], m.Result.Either[1]
	waits.name, waits.optionsName = m.name+"AndWait", m.name+"AndWait"
	waits.Description = fmt.Sprintf("As %s, and then wait for up to that long and get the new output.", m.name)
	return []method{plain, waits}
}

func (m method) canWait() bool {
	isLocal := m.On == "library" || m.On == "screen"
	return !contains(neverWait, m.On+"."+m.Name) && !(isLocal && m.Effect == "computes")
}

func (m method) source(t *types, structs *optionStructs) string {
	in := m.inputs(t, structs)
	returns, decoder := m.returns(m.Result, t)
	head, on := "func "+m.name, "library"
	if m.On != "library" {
		head, on = "func "+receiver(m.On)+" "+m.name, m.On[:1]+".handle"
	}
	call := fmt.Sprintf("compute(%s, args, %s)", on, decoder)
	if m.canWait() {
		in.declared = append([]string{"ctx context.Context"}, in.declared...)
		call = fmt.Sprintf("call(ctx, %s, args, %s)", on, decoder)
	}
	last := "return " + call
	if returns == "" {
		returns, last = "error", "_, err := "+call+"\nreturn err"
	} else {
		returns = "(" + returns + ", error)"
	}
	docs := m.Description + in.docs
	if strings.HasPrefix(decoder, "orEOF") {
		docs += "\n\nWhen there are none, the error is io.EOF."
	}
	return about(m.name, docs) + fmt.Sprintf("%s(%s) %s {\nargs := newArguments(%q)\n%s%s\n}\n\n",
		head, strings.Join(in.declared, ", "), returns, m.Name, in.body, last)
}

// returns gives the type of a result, which is "" for none, and its decoder.
func (m method) returns(r result, t *types) (kind, decoder string) {
	switch {
	case r.Handle != "":
		return "*" + exported(r.Handle), "as" + exported(r.Handle)
	case r.Bytes:
		return "[]byte", "asBytes"
	case r.Cells:
		return "[]Cell", "asJSON[[]Cell]"
	case r.Stream != nil:
		kind, decoder = m.returns(*r.Stream, t)
		return "*Stream[" + kind + "]", "asStream(" + decoder + ")"
	case r.Optional != nil && r.Optional.Bytes:
		return "[]byte", "orEOF(asBytes)"
	case r.Optional != nil:
		kind, decoder = m.returns(*r.Optional, t)
		return kind, "orElse(nil, " + decoder + ")"
	case len(r.JSON.Type) == 1 && r.JSON.Type[0] == "null":
		return "", "asNothing"
	case len(r.JSON.AnyOf) > 1 && r.JSON.AnyOf[1].Ref != "":
		if kind = m.optionsName + "Item"; !t.taken[kind] {
			t.taken[kind] = true
			t.union(kind, r.JSON.AnyOf)
		}
		return kind, "as" + kind
	}
	// An empty line is a result too.
	if kind = t.of(m.name, m.Name, *r.JSON); kind == "string" && contains(r.JSON.Type, "null") {
		kind = "*string"
	}
	return kind, "asJSON[" + kind + "]"
}
