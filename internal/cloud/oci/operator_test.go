package oci

import (
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/util/keyutil"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
)

var userKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	return key
})

func userKeyPEM() string {
	text, _ := keyutil.MarshalPrivateKeyToPEM(userKey())
	return string(text)
}

func TestCredentialsAreFoundWhereTheProviderFindsThem(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range CredentialKeys {
		t.Setenv("TF_VAR_"+name, "")
		t.Setenv("OCI_"+strings.ToUpper(name), "")
	}
	key := filepath.Join(home, "key.pem")
	must(t, errors.Join(os.Mkdir(filepath.Join(home, ".oci"), 0o700), os.WriteFile(key, []byte(userKeyPEM()), 0o600),
		os.WriteFile(filepath.Join(home, ".oci", "config"), []byte("[OPS]\ntenancy=t\nuser=file\nfingerprint=f\nregion=us-ashburn-1\nkey_file="+key+"\n"), 0o600)))
	check := func(who Credentials, want string) {
		t.Helper()
		keys, err := who.load("us-ashburn-1")
		must(t, err)
		id, idErr := keys.KeyID()
		private, err := keys.PrivateRSAKey()
		if must(t, errors.Join(idErr, err)); id != want || !private.Equal(userKey()) {
			t.Errorf("it acts as %s, want %s", id, want)
		}
	}
	check(Credentials{"configFileProfile": "OPS"}, "t/file/f")
	t.Setenv("OCI_TENANCY_OCID", "t")
	t.Setenv("TF_VAR_fingerprint", "f")
	t.Setenv("OCI_USER_OCID", "environment")
	check(Credentials{"configFileProfile": "OPS", "privateKeyPath": "~/key.pem"}, "t/environment/f")
	check(Credentials{"configFileProfile": "OPS", "userOcid": "stack", "privateKey": strings.ReplaceAll(userKeyPEM(), "\n", `\n`)}, "t/stack/f")
}

func TestReplaceEndsOneMemberAndKeepsTheSize(t *testing.T) {
	y, ctx := newTenancy(t), t.Context()
	pool := y.pool(2)
	before, err := y.operator.Members(ctx, pool)
	must(t, errors.Join(err, y.operator.Replace(ctx, before[1])))
	after, err := y.operator.Members(ctx, pool)
	if err != nil || len(after) != 2 || after[1] != before[0] || after[0] == before[1] {
		t.Errorf("%v, then %v: %v", before, after, err)
	}
	// The emulator refuses to delete a pool that would wait for drains.
	must(t, y.operator.StopHolding(ctx, pool))
	_, err = y.operator.call(ctx, http.MethodDelete, y.operator.core("instancePools/"+pool), nil, nil)
	must(t, errors.Join(err, y.operator.StopHolding(ctx, pool)))
}

func TestSweep(t *testing.T) {
	y, ctx := newTenancy(t), t.Context()
	tagged := func(name, key, value string) emulator.Resource {
		return emulator.Resource{"id": name, "displayName": name, "freeformTags": emulator.Resource{key: value}}
	}
	for _, collection := range []string{"loadBalancers", "networkLoadBalancers", "volumes"} {
		y.Add(collection, tagged("service", KubernetesTag, bucket.Name))
		y.Add(collection, tagged("neighbour", KubernetesTag, "slipway-other"))
		y.Add(collection, tagged("own", ClusterTag, bucket.Name))
	}
	y.Add("subnets", tagged("services", ClusterTag, bucket.Name))
	before := y.Existing()
	kept, err := y.operator.Sweep(ctx, "prod")
	gone := slices.DeleteFunc(before, func(path string) bool { return slices.Contains(y.Existing(), path) })
	if err != nil || !slices.Equal(kept, []string{"service service"}) || !slices.Equal(gone, []string{"loadBalancers/service", "networkLoadBalancers/service"}) {
		t.Errorf("it kept %v and deleted %v: %v", kept, gone, err)
	}

	y.Add("loadBalancers", emulator.Resource{"id": "stranger", "subnetIds": []string{"services"}})
	if _, err := y.operator.Sweep(ctx, "prod"); err == nil || !strings.Contains(err.Error(), "stranger") || strings.Contains(err.Error(), "neighbour") {
		t.Errorf("an untagged balancer in the cluster's subnet: %v", err)
	}
}
