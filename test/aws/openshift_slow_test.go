//go:build e2e && slow

package aws_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// It is public and in an existing VPC, which no example is.
func TestOpenShiftGivenUp(t *testing.T) {
	t.Parallel()
	s := start(t, "given-up", "aws-openshift-internal", `api: {access: public}, dns: {publicZone: example.com},
		aws: {vpc: {publicSubnets: [subnet-0c0000000000000a1, subnet-0c0000000000000b1, subnet-0c0000000000000c1]}}`)
	before := s.contents()
	s.stopAtBootstrap()

	state := filepath.Join(t.TempDir(), "state.json")
	aged := `"generated": "` + time.Now().UTC().Add(-13*time.Hour).Format(time.RFC3339) + `"`
	must(t, os.WriteFile(state, []byte(regexp.MustCompile(`"generated": "[^"]+"`).ReplaceAllString(s.export(), aged)), 0o600))
	must(t, s.Command(t.Context(), "stack", "import", "--file", state).Run())
	s.refuses("", "good for 12 hours. Run pulumi destroy")

	s.run("", destroy...)
	s.holdsNoMoreThan(before)
}
