//go:build e2e && slow

// Package addons_test runs add-ons on one local cluster, and puts the charts of the others to its API server.
package addons_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/components/local"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	h "github.com/slipway/slipway/test/harness"
	"github.com/slipway/slipway/test/mock"
)

// chartsVariable names a directory of chart archives. Without it they are pulled.
const chartsVariable = "CHARTS"

// mirrored is how the stacks in testdata/installed name their mirror of images.
const mirrored = "mirror.example/"

// traefikTag is that of the release on conda-forge, which stands in for the chart's own.
const traefikTag = "v3.7.1"

func TestMain(m *testing.M) {
	if h.Checkout == "" {
		if err := prepare(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	h.Main(m)
}

// prepare gets the programs and the charts while there is a network.
func prepare(ctx context.Context) error {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return err
	}
	if err := getCharts(ctx); err != nil {
		return err
	}
	if _, err := k.Tool(ctx, "pulumi-resource-kubernetes"); err != nil {
		return err
	}
	for _, image := range []struct{ ref, program, paths string }{
		{"docker.io/library/traefik:" + traefikTag, "traefik", "/traefik"},
		{addons.MetricsImage, "metrics-server", "/metrics-server"},
		{addons.NetworkPolicyImage, "netpol", "/bin/netpol"},
		{local.ProvisionerImage, "local-path-provisioner", "/usr/bin/local-path-provisioner"},
		{local.ShellImage, "busybox", "/bin/sh /bin/mkdir /bin/rm /bin/sleep /bin/cat"},
	} {
		program, err := k.AddonProgram(ctx, image.program)
		if err != nil {
			return err
		}
		files, paths := map[string]string{}, strings.Fields(image.paths)
		for _, p := range paths {
			files[p] = program
		}
		if image.program == "traefik" {
			const loader = "/lib64/ld-linux-x86-64.so.2" // it needs no library, but names this
			files[loader] = loader
		}
		if err := k.AddImage(ctx, image.ref, files, paths[0]); err != nil {
			return err
		}
	}
	return nil
}

func getCharts(ctx context.Context) error {
	cache, cacheErr := os.UserCacheDir()
	stacks, err := installed()
	if err := errors.Join(err, cacheErr); err != nil {
		return err
	}
	given := os.Getenv(chartsVariable) != ""
	if !given {
		dir := filepath.Join(cache, "slipway-charts")
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Setenv(chartsVariable, dir)); err != nil {
			return err
		}
	}
	if _, err := helm(ctx, "", "version"); err != nil {
		return err
	}
	for _, stack := range stacks {
		for _, made := range stack {
			if made.Type != mock.Release {
				continue
			}
			chart := strings.Replace(fmt.Sprint(made.Inputs["chart"]), mirrored, "", 1)
			_, err := os.Stat(archive(chart))
			if err != nil && !given {
				_, err = helm(ctx, "", "pull", chart, "--destination", os.Getenv(chartsVariable))
			}
			if err != nil {
				return fmt.Errorf("%s: %w\nset %s to the absolute path of a directory that holds every chart's archive", chart, err, chartsVariable)
			}
		}
	}
	return nil
}

// archive returns the file of a chart, named as helm pull names it.
func archive(chart string) string {
	return filepath.Join(os.Getenv(chartsVariable), strings.TrimSuffix(strings.Replace(path.Base(chart), ":", "-", 1), ".tgz")+".tgz")
}

// installed returns what stacks of every cloud install. The tests of components keep the files current.
func installed() (map[string][]mock.Installed, error) {
	files, err := filepath.Glob("testdata/installed/*.yaml")
	stacks := map[string][]mock.Installed{}
	for _, file := range files {
		var all []mock.Installed
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, yaml.Unmarshal(text, &all))
		stacks[strings.TrimSuffix(filepath.Base(file), ".yaml")] = all
	}
	return stacks, err
}

func helm(ctx context.Context, input string, args ...string) (string, error) {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return "", err
	}
	program, err := k.AddonProgram(ctx, "helm")
	if err != nil {
		return "", err
	}
	return command.Feed(ctx, input, append([]string{program}, args...)...)
}
