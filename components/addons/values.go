package addons

import (
	"maps"
	"strings"

	"sigs.k8s.io/yaml"
)

// Image is an image, or the start of its name, as upstream has it. The mirror is put before it.
type Image string

// Revision stands, in what follows the release of that name, for how often it has been installed or upgraded.
type Revision string

// Repository returns an image without its tag.
func Repository(image string) Image {
	repository, _, _ := strings.Cut(image, ":")
	return Image(repository)
}

// Tag returns what follows an image's Repository.
func Tag(image string) string { return strings.TrimPrefix(image, string(Repository(image))+":") }

// Nest reads each key as a path with dots. Keys further down stay as they are.
func Nest(paths Values) Values {
	all := Values{}
	for path, value := range paths {
		if first, rest, more := strings.Cut(path, "."); more {
			path, value = first, Nest(Values{rest: value})
		}
		all = Merge(all, Values{path: value})
	}
	return all
}

// Merge lays values over others as Helm does: maps key by key, and all else whole.
func Merge(under, over Values) Values {
	all := Values{}
	maps.Copy(all, under)
	for key, value := range over {
		below, wasMap := AsValues(all[key])
		if above, isMap := AsValues(value); isMap && wasMap {
			value = Merge(below, above)
		}
		all[key] = value
	}
	return all
}

// AsValues returns a value that is a map, whether it is Slipway's or was read from text.
func AsValues(value any) (Values, bool) {
	if plain, ok := value.(map[string]any); ok {
		return plain, true
	}
	own, ok := value.(Values)
	return own, ok
}

// Objects reads YAML documents of the project's own. A value that is a key of fill gives way to what that holds.
func Objects(text string, fill Values) []Values {
	var replace func(any) any
	replace = func(value any) any {
		switch v := value.(type) {
		case map[string]any:
			for key := range v {
				v[key] = replace(v[key])
			}
		case []any:
			for i := range v {
				v[i] = replace(v[i])
			}
		case string:
			if filled, ok := fill[v]; ok {
				return filled
			}
		}
		return value
	}
	var objects []Values
	for document := range strings.SplitSeq(text, "\n---\n") {
		var object map[string]any
		if err := yaml.UnmarshalStrict([]byte(document), &object); err != nil {
			panic(err) // Only a mistake in an embedded file can cause it.
		}
		replace(object)
		objects = append(objects, object)
	}
	return objects
}

// Class returns a StorageClass whose volumes are made where their first pod runs.
func (s *StorageSettings) Class(name, provisioner string, isDefault bool, parameters Values) Values {
	class := Values{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": Values{"name": name},
		"provisioner": provisioner, "allowVolumeExpansion": true, "volumeBindingMode": "WaitForFirstConsumer",
		"reclaimPolicy": map[string]string{"retain": "Retain", "delete": "Delete"}[s.Reclaim],
	}
	if parameters != nil {
		class["parameters"] = parameters
	}
	if isDefault {
		class["metadata"] = Values{"name": name, "annotations": Values{"storageclass.kubernetes.io/is-default-class": "true"}}
	}
	return class
}
