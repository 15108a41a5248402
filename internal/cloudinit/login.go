package cloudinit

import "sigs.k8s.io/yaml"

// Login describes a machine that is given only a way in, and gets the agent over SSH.
type Login struct {
	Hostname, User string
	// Keys are authorized_keys lines.
	Keys    []string
	Upgrade bool
}

// UserData returns a cloud-config. No password opens the machine, and the image's own user is not made.
func (l Login) UserData() (string, error) {
	type user struct {
		Name  string   `json:"name"`
		Shell string   `json:"shell"`
		Sudo  string   `json:"sudo"`
		Lock  bool     `json:"lock_passwd"`
		Keys  []string `json:"ssh_authorized_keys"`
	}
	text, err := yaml.Marshal(struct {
		Hostname    string     `json:"hostname"`
		Hosts       string     `json:"manage_etc_hosts"`
		Users       []user     `json:"users"`
		DisableRoot bool       `json:"disable_root"`
		Passwords   bool       `json:"ssh_pwauth"`
		Upgrade     bool       `json:"package_upgrade"`
		Files       []File     `json:"write_files"`
		EveryBoot   [][]string `json:"bootcmd"`
	}{
		Hostname: l.Hostname, Hosts: "localhost", DisableRoot: true, Upgrade: l.Upgrade, Files: []File{noUpgrades},
		Users: []user{{Name: l.User, Shell: "/bin/bash", Sudo: "ALL=(ALL) NOPASSWD:ALL", Lock: true, Keys: l.Keys}},
		// A router's advertisement could give the machine a public address.
		EveryBoot: [][]string{{"sysctl", "-e", "-w", "net.ipv6.conf." + link + ".disable_ipv6=1"}},
	})
	return "#cloud-config\n" + string(text), err
}
