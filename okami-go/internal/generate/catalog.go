// What `okami operations` prints.

package main

import (
	"bytes"
	"encoding/json"
	"path"
)

type catalog struct {
	Operations []operation
	Types      properties
}

type operation struct {
	On, Name, Description, Effect string
	// Bytes names the bytes that it takes beside its parameters, if it takes any.
	Bytes      string
	Parameters []parameter
	Result     result
}

type parameter struct {
	Name, Description, Type string
	Choices                 []string
	Required                bool
	Default                 any
}

// One field of a result is set.
type result struct {
	JSON             *schema
	Bytes, Cells     bool
	Handle           string
	Either           []result
	Optional, Stream *result
}

// A schema is the part of JSON Schema that results use. The zero value is any JSON.
type schema struct {
	Ref                                         string `json:"$ref"`
	Description, Format, ContentEncoding, Const string
	Type                                        oneOrMany
	Enum                                        []*string
	Required                                    []string
	Properties                                  properties
	Items, AdditionalProperties                 *schema
	OneOf, AnyOf, AllOf                         []schema
}

func (s *schema) UnmarshalJSON(text []byte) error {
	type plain schema
	if text[0] != '{' {
		return nil
	}
	return json.Unmarshal(text, (*plain)(s))
}

// target is the name of the type that it refers to.
func (s schema) target() string { return path.Base(s.Ref) }

func (s schema) variants() []schema { return append(append([]schema{}, s.OneOf...), s.AnyOf...) }

// fields are its own properties and those of every variant. A name can come more than once.
func (s schema) fields() properties {
	all := append(properties{}, s.Properties...)
	for _, part := range append(s.variants(), s.AllOf...) {
		all = append(all, part.fields()...)
	}
	return all
}

type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]string)(o))
}

type property struct {
	name   string
	schema schema
}

// properties are an object of schemas, in its order.
type properties []property

func (p *properties) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		one := property{name: name.(string)}
		if err := decoder.Decode(&one.schema); err != nil {
			return err
		}
		*p = append(*p, one)
	}
	return nil
}

// named gives the schema of each that has this name.
func (p properties) named(name string) (found []schema) {
	for _, one := range p {
		if one.name == name {
			found = append(found, one.schema)
		}
	}
	return found
}

// names gives each name once.
func (p properties) names() (names []string) {
	for _, one := range p {
		names = appendNew(names, one.name)
	}
	return names
}

func contains(all []string, wanted ...string) bool {
	return len(appendNew(append([]string{}, all...), wanted...)) == len(all)
}

// appendNew appends those that are not there yet.
func appendNew(all []string, more ...string) []string {
next:
	for _, one := range more {
		for _, known := range all {
			if known == one {
				continue next
			}
		}
		all = append(all, one)
	}
	return all
}
