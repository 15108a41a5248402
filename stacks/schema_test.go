package stacks_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/stacks"
)

var update = flag.Bool("update", false, "write the schema and the table of keys")

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func generated(t *testing.T, path string, want []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(read(t, path), want) {
		t.Errorf("%s is out of date: run make schema", path)
	}
}

func TestSchemaIsCurrent(t *testing.T) {
	text, err := json.MarshalIndent(settings.SchemaOf[stacks.Config](), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	generated(t, "schema.json", append(text, '\n'))
}

func TestSchemaTableIsCurrent(t *testing.T) {
	const path, heading = "../docs/configuration.md", "| Key | Type | Default | Meaning |\n|---|---|---|---|\n"
	manual, _, _ := strings.Cut(string(read(t, path)), heading)
	generated(t, path, []byte(manual+heading+rows("", settings.SchemaOf[stacks.Config]().Properties["config"])))
}

func rows(path string, s *settings.Schema) (table string) {
	if each, ok := s.Additional.(*settings.Schema); ok {
		return rows(path+"<name>.", each)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		p, key := s.Properties[key], path+strings.TrimPrefix(key, "slipway:")
		below := rows(key+".", p)
		kind := map[string]string{"": "secret", "string": "text", "integer": "number", "boolean": "true, false", "array": "list", "object": "map"}[p.Type]
		if p.Enum != nil {
			kind = strings.Join(p.Enum, ", ")
		} else if p.Maximum != "" {
			kind = fmt.Sprint(p.Minimum, " to ", p.Maximum)
		}
		if below == "" || p.Description != "" {
			table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", key, kind, strings.Trim(string(p.Default), `"`), strings.ReplaceAll(p.Description, "<", `\<`))
		}
		table += below
	}
	return table
}

func TestSchemaJudgesStackFiles(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(read(t, "schema.json"), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var file any
		if err := yaml.Unmarshal(text, &file); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(file)
	}
	examples, _ := filepath.Glob("examples/*.yaml")
	for _, path := range append(examples, "../Pulumi.dev.yaml", "../Pulumi.prod.yaml") {
		if err := validate(read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, bad := range []string{"'slipway:etcd': {count: 8}", "'slipway:etcd': {cuont: 3}", "'slipway:kubernetes': {version: 1.34}", "'slipway:cni': calico"} {
		if validate([]byte("config: {"+bad+"}")) == nil {
			t.Errorf("the schema accepts %s", bad)
		}
	}
}

func TestMigratingNamesKeysThatExist(t *testing.T) {
	table, named := rows("", settings.SchemaOf[stacks.Config]().Properties["config"]), 0
	for line := range strings.Lines(string(read(t, "../docs/migrating.md"))) {
		if cells := strings.Split(line, "|"); len(cells) == 5 {
			for _, key := range regexp.MustCompile("`[^`]+`").FindAllString(cells[2], -1) {
				if named++; !strings.Contains(table, "| "+key+" |") {
					t.Errorf("there is no key %s", key)
				}
			}
		}
	}
	if named < 100 {
		t.Errorf("only %d keys were found", named)
	}
}
