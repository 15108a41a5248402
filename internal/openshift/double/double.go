// Package double stands in for openshift-install in rehearsals and tests. It takes the same commands and leaves files of
// the same names and forms, and nothing could boot from them. docs/openshift.md says what each was checked against.
package double

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

// FailVariable may name, in the environment, a command that is to fail, such as "wait-for bootstrap-complete".
const FailVariable = "SLIPWAY_DOUBLE_FAILS"

type double struct {
	dir      string
	out, log io.Writer
}

// Run takes the distribution to be the installer of, and then the installer's own arguments, of which the last are --dir DIR.
func Run(args []string, out, log io.Writer) error {
	n := len(args)
	if n < 4 || args[n-2] != "--dir" {
		return errors.New("usage: DISTRIBUTION COMMAND... --dir DIR")
	}
	d, okd, command := double{args[n-1], out, log}, args[0] == "okd", strings.Join(args[1:n-2], " ")
	if os.Getenv(FailVariable) == command {
		return fmt.Errorf("level=error msg=%s has failed, as %s asks", command, FailVariable)
	}
	switch command {
	case "version":
		version, repository := "4.21.0", "openshift-release-dev/ocp-release"
		if okd {
			version, repository = "4.21.0-okd-scos.0", "okd/scos-release"
		}
		_, err := fmt.Fprintf(out, "openshift-install %s\nbuilt from commit %040d\nrelease image quay.io/%s@sha256:%064d\n", version, 0, repository, 0)
		return err
	case "coreos print-stream-json":
		return d.printStream(okd)
	case "create manifests":
		return d.createManifests()
	case "create ignition-configs":
		return d.createIgnition()
	case "wait-for bootstrap-complete":
		_, err := d.read("auth/kubeconfig")
		return errors.Join(err, d.say("It is now safe to remove the bootstrap resources"))
	case "wait-for install-complete":
		_, err := d.read("auth/kubeconfig")
		password, passwordErr := d.read("auth/kubeadmin-password")
		return errors.Join(err, passwordErr, d.say("Install complete!"), d.say(fmt.Sprintf("Login to the console with user: %q, and password: %q", "kubeadmin", password)))
	case "destroy cluster":
		return d.destroy()
	}
	return fmt.Errorf("unknown command %q", command)
}

// printStream lists an AMI in fewer regions than the real streams do. OKD's has only these two.
func (d double) printStream(okd bool) error {
	regions := []string{"us-east-1", "us-gov-west-1"}
	if !okd {
		regions = append(regions, "eu-west-1", "us-gov-east-1")
	}
	var architectures []string
	for i, architecture := range []string{"x86_64", "aarch64"} {
		var images []string
		for j, region := range regions {
			images = append(images, fmt.Sprintf(`%q: {"release": "0", "image": "ami-0c05%012d%d"}`, region, j, i))
		}
		architectures = append(architectures, fmt.Sprintf(`%q: {"images": {"aws": {"regions": {%s}}}}`, architecture, strings.Join(images, ", ")))
	}
	_, err := fmt.Fprintf(d.out, `{"stream": "double", "architectures": {%s}}`+"\n", strings.Join(architectures, ", "))
	return err
}

func (d double) say(message string) error {
	_, err := fmt.Fprintln(d.log, "level=info msg="+message)
	return err
}

func (d double) read(name string) ([]byte, error) { return os.ReadFile(filepath.Join(d.dir, name)) }

func (d double) decode(name string, into any) error {
	data, err := d.read(name)
	if err != nil {
		return err
	}
	return yaml.Unmarshal(data, into)
}

func (d double) write(files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(d.dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o640))
	}
	return err
}
