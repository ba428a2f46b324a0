// An operation's parameters as Go's, and as structs of options.

package main

import (
	"fmt"
	"strings"
)

const policyType = "SandboxPolicy"

// inputs are the pieces of a method's source that concern its parameters.
type inputs struct {
	declared []string
	// body puts them in `args`.
	body, docs string
}

func (m method) inputs(t *types, structs *optionStructs) (in inputs) {
	var names []string
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	policy := t.named.named(policyType)[0].fields().names()
	if !contains(names, policy...) {
		policy = nil
	}

	var fields, options, last string
	for _, p := range m.Parameters {
		name, kind, docs := local(p.Name), m.typeOf(p, t), strings.ReplaceAll(p.Description, "\n", " ")
		if p.Type == "seconds" {
			docs = aboutDuration(docs)
		}
		switch {
		case p.Name == m.Bytes || !p.Required && contains(saidOtherwise, p.Name):
		case contains(policy, p.Name):
			in.body += fmt.Sprintf("args.option(%q, policy.%s)\n", p.Name, exported(p.Name))
		case !p.Required && !contains(positional, m.Name+"."+p.Name):
			fields += about(exported(p.Name), docs) + exported(p.Name) + " " + kind + "\n"
			options += fmt.Sprintf("args.option(%q, options.%s)\n", p.Name, exported(p.Name))
		default:
			if isCommand(p) && m.takesList {
				name, docs = "argv", ""
			} else if isCommand(p) && p.Type == "any" {
				docs = "A bash command line."
			}
			in.declared = append(in.declared, name+" "+kind)
			if docs != "" {
				in.docs += "\n\n" + name + ": " + lowered(docs)
			}
			if p.Required {
				in.body += fmt.Sprintf("args.set(%q, %s)\n", p.Name, name)
			} else if p.Name == "data" {
				last = "args.typed(data)\n"
			} else {
				in.body += fmt.Sprintf("args.option(%q, %s)\n", p.Name, name)
			}
		}
	}
	if policy != nil {
		in.declared = append(in.declared, "policy "+policyType)
	}
	if m.Bytes == "stdin" {
		fields += about("Stdin", "Its input, on a pipe; none by default.") + "Stdin []byte\n"
		options += "args.data = options.Stdin\n"
	} else if m.Bytes != "" {
		in.declared = append(in.declared, local(m.Bytes)+" []byte")
		in.body += "args.data = " + local(m.Bytes) + "\n"
	}
	if fields != "" {
		in.declared = append(in.declared, "options *"+structs.declare(m, fields))
		in.body += "if options != nil {\n" + options + "}\n"
	}
	in.body += last
	return in
}

func (m method) typeOf(p parameter, t *types) string {
	switch {
	case isCommand(p) && m.takesList:
		return "[]string"
	case isCommand(p):
		return "string"
	case p.Name == "since" && p.Type != "seconds":
		return "Since"
	case len(p.Choices) > 0:
		var choices []schema
		for _, choice := range p.Choices {
			choices = append(choices, schema{Const: choice})
		}
		return t.enumOf(m.optionsName, p.Name, choices)
	case p.Type == "boolean" && !p.Required && p.Default != false:
		return "*bool"
	}
	return map[string]string{
		"text": "string", "boolean": "bool", "integer": "int", "seconds": "time.Duration",
		"list": "[]string", "map": "map[string]string", "position": "*Position", "any": "any",
	}[p.Type]
}

type optionStructs struct {
	// bodies has the fields of each, by its name.
	bodies map[string]string
	source string
}

// declare names the struct with these fields. Methods of one name share it where they can, and
// otherwise the later one gets the name of its handle in front.
func (s *optionStructs) declare(m method, fields string) string {
	name := m.optionsName + "Options"
	if known := s.bodies[name]; known != "" && known != fields {
		name = exported(m.On) + name
	}
	if s.bodies[name] == "" {
		s.bodies[name] = fields
		owner := exported(m.On) + "."
		if m.On == "library" {
			owner = ""
		}
		s.source += fmt.Sprintf("// %s are the options of [%s%s].\ntype %s struct {\n%s}\n\n", name, owner, m.name, name, fields)
	}
	return name
}
