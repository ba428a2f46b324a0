// The JSON Schemas of results as Go's types.

package main

import (
	"fmt"
	"log"
	"strings"
)

// A struct with all the fields of one of these embeds it. Each comes before its own base.
var bases = []string{"TerminalInfo", "ProcessInfo", "CommandInfo"}

type enum struct {
	name, docs string
	// Each has Const and Description.
	choices []schema
}

func (e enum) values() (values []string) {
	for _, choice := range e.choices {
		values = appendNew(values, choice.Const)
	}
	return values
}

type types struct {
	named properties
	enums []enum
	// unions is the source of the structs that hold one of several results.
	unions string
	// taken has each exported name that has been given out.
	taken map[string]bool
}

func newTypes(named properties) *types {
	t := &types{named: named, taken: map[string]bool{}}
	for _, one := range named {
		if choices := t.choices(one.schema); len(choices) > 0 {
			t.enums = append(t.enums, enum{one.name, firstParagraph(one.schema.Description), choices})
		}
		t.taken[one.name] = true
	}
	return t
}

// leaves are the alternatives of a schema. Each is a struct's Ref, a Const, one Type, or any JSON.
func (t *types) leaves(schemas ...schema) (leaves []schema) {
	for _, s := range schemas {
		switch {
		case s.Ref != "" && len(t.named.named(s.target())[0].fields()) == 0:
			leaves = append(leaves, t.leaves(t.named.named(s.target())...)...)
		case len(s.Enum) > 0:
			for _, choice := range s.Enum {
				if choice != nil {
					leaves = append(leaves, schema{Const: *choice})
				}
			}
		case len(s.Type) > 1:
			for _, kind := range s.Type {
				one := s
				one.Type = oneOrMany{kind}
				leaves = append(leaves, one)
			}
		case len(s.variants()) > 0:
			leaves = append(leaves, t.leaves(s.variants()...)...)
		default:
			leaves = append(leaves, s)
		}
	}
	return leaves
}

func (t *types) choices(schemas ...schema) (choices []schema) {
	for _, leaf := range t.leaves(schemas...) {
		if leaf.Const != "" {
			choices = append(choices, leaf)
		}
	}
	return choices
}

// enumOf names the type that has just these choices. It makes one for owner's field if none has.
func (t *types) enumOf(owner, field string, choices []schema) string {
	made := enum{name: exported(field), choices: choices}
	for _, known := range t.enums {
		if contains(known.values(), made.values()...) && contains(made.values(), known.values()...) {
			return known.name
		}
	}
	if t.taken[made.name] {
		made.name = owner + made.name
	}
	made.docs = fmt.Sprintf("The type of the field %s.", exported(field))
	t.enums, t.taken[made.name] = append(t.enums, made), true
	return made.name
}

// of gives the type of owner's field, which fits any of schemas. Null is the zero value, or nil
// where zero would be a value too.
func (t *types) of(owner, field string, schemas ...schema) string {
	if choices := t.choices(schemas...); len(choices) > 0 {
		return t.enumOf(owner, field, choices)
	}
	var found []string
	pointer := ""
	for _, leaf := range t.leaves(schemas...) {
		if contains(leaf.Type, "null") {
			pointer = "*"
		} else {
			found = appendNew(found, t.plain(owner, field, leaf))
		}
	}
	if len(found) != 1 || found[0] == "json.RawMessage" {
		return "json.RawMessage"
	}
	if found[0] == "string" || found[0] == "time.Time" || strings.Contains(found[0], "[") {
		return found[0]
	}
	return pointer + found[0]
}

func (t *types) plain(owner, field string, s schema) string {
	switch {
	case s.Ref != "":
		return s.target()
	case s.Items != nil:
		return "[]" + t.of(owner, field, *s.Items)
	case s.AdditionalProperties != nil && len(s.Properties) == 0:
		return "map[string]" + t.of(owner, field, *s.AdditionalProperties)
	case s.Format == "date-time":
		return "time.Time"
	case s.ContentEncoding == "base64":
		return "[]byte"
	}
	// Every number with a fraction in a result is a time.
	simple := map[string]string{"string": "string", "integer": "int", "number": "Seconds", "boolean": "bool"}
	if name := simple[strings.Join(s.Type, "")]; name != "" {
		return name
	}
	return "json.RawMessage"
}

// structs is the source of every named result.
func (t *types) structs() (source string) {
	for _, one := range t.named {
		if len(one.schema.fields()) > 0 {
			source += t.structOf(one.name, one.schema)
		}
	}
	return source
}

func (t *types) structOf(name string, s schema) string {
	fields, body, takesBytes := s.fields(), "", ""
	var inherited []string
	for _, base := range bases {
		names := t.named.named(base)[0].fields().names()
		if inherited == nil && len(names) < len(fields.names()) && contains(fields.names(), names...) {
			body, inherited = base+"\n", names
		}
	}
	for _, field := range fields.names() {
		if contains(inherited, field) {
			continue
		}
		kind := t.of(name, field, tagged(s, fields.named(field))...)
		body += about(exported(field), fieldDocs(s, field)) + fmt.Sprintf("%s %s `json:%q`\n", exported(field), kind, field)
		if kind == "[]byte" {
			takesBytes += fmt.Sprintf("v.%s = r.field(%q)\n", exported(field), field)
		}
	}
	source := about(name, firstParagraph(s.Description)) + fmt.Sprintf("type %s struct {\n%s}\n\n", name, body)
	if takesBytes != "" {
		source += fmt.Sprintf("func (v *%s) takeBytes(r *reply) {\n%s}\n\n", name, takesBytes)
	}
	return source
}

// tag is the constant that tells a variant from the others, if it has one.
func tag(variant schema) string {
	for _, one := range variant.Properties {
		if one.schema.Const != "" {
			return one.schema.Const
		}
	}
	return ""
}

// tagged gives each constant among schemas the docs of the variant of s that it tags.
func tagged(s schema, schemas []schema) []schema {
	for index, one := range schemas {
		for _, variant := range s.variants() {
			if one.Const != "" && one.Const == tag(variant) {
				schemas[index].Description = variant.Description
			}
		}
	}
	return schemas
}

// fieldDocs says, of a field that only some variants have, which those are.
func fieldDocs(s schema, field string) string {
	if own := s.Properties.named(field); own != nil {
		return own[0].Description
	}
	var each, plain []string
	for _, variant := range s.variants() {
		if found := variant.Properties.named(field); found != nil && found[0].Description != "" {
			docs := firstParagraph(found[0].Description)
			plain = append(plain, docs)
			if tag(variant) != "" {
				docs = fmt.Sprintf("For %q: %s", tag(variant), lowered(docs))
			}
			each = append(each, docs)
		}
	}
	if len(plain) == len(s.variants()) && len(plain) > 0 {
		return plain[0]
	}
	return strings.Join(each, " ")
}

// union declares a struct with a field for each of several results, and its decoder.
func (t *types) union(name string, variants []schema) {
	fields, body := "", ""
	for _, variant := range variants {
		kind := variant.target()
		fields += fmt.Sprintf("%s *%s\n", kind, kind)
		body += fmt.Sprintf("if v.%s, err = asVariant[%s](r, %q); err != nil || v.%s != nil {\nreturn v, err\n}\n",
			kind, kind, t.ownKey(variant, variants), kind)
	}
	t.unions += comment(name+" has exactly one of its fields set.") + fmt.Sprintf("type %s struct {\n%s}\n\n", name, fields)
	t.unions += fmt.Sprintf("func as%s(r *reply) (v %s, err error) {\n%sreturn v, nil\n}\n\n", name, name, body)
}

// ownKey is a key that this variant always has, and no other has.
func (t *types) ownKey(variant schema, all []schema) string {
	var others []string
	for _, other := range all {
		if other.Ref != variant.Ref {
			others = append(others, t.named.named(other.target())[0].fields().names()...)
		}
	}
	for _, key := range t.named.named(variant.target())[0].Required {
		if !contains(others, key) {
			return key
		}
	}
	log.Fatalf("no key tells a %s from the other results of its operation", variant.target())
	return ""
}

func (t *types) enumSource() (source string) {
	for _, e := range t.enums {
		source += about(e.name, e.docs) + fmt.Sprintf("type %s string\n\n// The values of %s.\nconst (\n", e.name, e.name)
		var written []string
		for _, choice := range e.choices {
			if name := e.name + exported(choice.Const); !contains(written, name) {
				written = append(written, name)
				// A bare pointer to Rust's docs leads nowhere here.
				if !strings.HasPrefix(choice.Description, "See [") {
					source += about(name, firstParagraph(choice.Description))
				}
				source += fmt.Sprintf("%s %s = %q\n", name, e.name, choice.Const)
			}
		}
		source += ")\n\n"
	}
	return source
}
