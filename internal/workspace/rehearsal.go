package workspace

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rehearsals is the project of cloud stacks that run against an emulator.
var Rehearsals = Scratch{
	Name: ".rehearsal", Standins: []string{"tls", "kubernetes", "aws", "oci", "xenorchestra"}, Wrapper: filepath.Join(Dir, ".rehearsal", "pulumi"),
}

// Discard drops a stack's state and config without deleting anything that the state names.
func (s Scratch) Discard(stack string) (err error) {
	locks, _ := filepath.Glob(s.path(".pulumi", "locks", "*", "slipway", stack)) // the pattern is well formed
	for _, path := range append(locks, s.path("Pulumi."+stack+".yaml"), s.path(".pulumi", "stacks", "slipway", stack+".json"),
		s.path(".pulumi", "history", "slipway", stack), s.path(".pulumi", "backups", "slipway", stack)) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// Offline returns the file, and its text, without the config keys that drop picks and without
// what would make Pulumi call a secrets provider or a service.
func (f *StackFile) Offline(drop func(key string) bool) (*StackFile, []byte, error) {
	config := *value(f.top, "config")
	config.Content = nil
	for pair := range slices.Chunk(value(f.top, "config").Content, 2) {
		if !drop(strings.TrimSpace(pair[0].Value)) {
			config.Content = append(config.Content, pair...)
		}
	}
	top := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "config"}, &config}}
	text, err := yaml.Marshal(top)
	if bytes.Contains(text, []byte(" secure: ")) || bytes.Contains(text, []byte("{secure: ")) {
		salt := value(f.top, saltKey)
		if salt == nil {
			return nil, nil, errors.New("the stack file's secrets need its secrets provider, which a rehearsal cannot reach; rehearse a copy without them")
		}
		top.Content = append(top.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: saltKey}, salt)
	}
	return &StackFile{top}, text, err
}
