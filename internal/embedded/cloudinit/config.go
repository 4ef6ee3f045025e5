package cloudinit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// cloudConfigKeys are the top-level keys of cloud-init's modules and of its base configuration.
const cloudConfigKeys = `allow_public_ssh_keys allow_userdata ansible apk_repos apt apt_pipelining apt_preserve_sources_list
	apt_reboot_if_required apt_sources apt_update apt_upgrade authkey_hash autoinstall bootcmd byobu_by_default ca-certs ca_certs chef
	chpasswd cloud_config_modules cloud_final_modules cloud_init_modules create_hostname_file datasource datasource_list def_log_file
	device_aliases disable_ec2_metadata disable_root disable_root_opts disable_vmware_customization disk_setup drivers fan final_message
	fqdn fs_setup groups growpart grub-dpkg grub_dpkg hostname keyboard landscape locale locale_configfile log_cfgs lxd manage_etc_hosts
	manage_resolv_conf manual_cache_clean mcollective merge_how merge_type mount_default_fields mounts network no_ssh_fingerprints ntp
	output package_reboot_if_required package_update package_upgrade packages password phone_home power_state prefer_fqdn_over_hostname
	preserve_hostname puppet random_seed reporting resize_rootfs resolv_conf rh_subscription rpi rsyslog runcmd salt_minion snap spacewalk
	ssh ssh_authorized_keys ssh_deletekeys ssh_fp_console_blacklist ssh_genkeytypes ssh_import_id ssh_key_console_blacklist ssh_keys
	ssh_publish_hostkeys ssh_pwauth ssh_quiet_keygen swap syslog_fix_perms system_info timezone ubuntu_advantage ubuntu_pro updates user
	users vendor_data wireguard write_files yum_repo_dir yum_repos zypper`

// clusterAPINames leads from the fields of a bootstrap configuration to cloud-init's keys, where they are not spelled alike.
var clusterAPINames = map[string]string{"files": "write_files", "bootCommands": "bootcmd", "filesystems": "fs_setup"}

// ReadConfig returns the faults of a text for cloud-init. Images add modules of their own, so an unknown key counts only if it
// resembles a known one. dropped are the keys that never reach the node.
func ReadConfig(source string, dropped []string) embedded.Reading {
	documents, r := embedded.ParseYAML(source, embedded.CloudConfig, "the cloud-config")
	for _, document := range documents {
		fields, isMapping := document.Value.(map[string]any)
		if !isMapping && !embedded.HoldsOpaque(document.Value) {
			r.Add(embedded.CloudConfig, embedded.LineAt(source, document.Root().Span.Start), "a cloud-config must be a mapping").IsRefusal = true
		}
		r.Include(nil, readKeys(manifest.Keys(fields), dropped).InDocument(document))
	}
	return r
}

func readKeys(keys, dropped []string) embedded.Reading {
	r, known := embedded.ReadBy("the keys of cloud-init's modules"), strings.Fields(cloudConfigKeys)
	for _, key := range keys {
		at := manifest.Path{key}
		if slices.Contains(dropped, key) {
			r.AddAt(embedded.CloudConfig, at, "the provider writes its own %s, and drops this one without a word", key).OnKey = true
		} else if meant := cloudConfigKeyLike(key, known); meant != "" && !slices.Contains(known, key) && !embedded.IsOpaque(key) {
			fault := r.AddAt(embedded.CloudConfig, at, "cloud-init has no key %q, and ignores it; did you mean %q?", key, meant)
			fault.OnKey, fault.Instead, fault.IsUnknownField = true, meant, true
		}
	}
	return r
}

// Addition is a cloud-config that a provider parses, and adds to its own.
type Addition struct {
	Source string
	// Dropped are the keys that the provider keeps for itself.
	Dropped []string
}

// Read implements embedded.Text.
func (a Addition) Read() embedded.Reading {
	r := ReadConfig(a.Source, a.Dropped)
	if !jinja.HasTags(a.Source) || r.Outcome.IsSkipped() ||
		slices.ContainsFunc(r.Faults, func(f embedded.Fault) bool { return f.IsRefusal }) {
		return r
	}
	if bare := bareJinja().FindStringSubmatchIndex(a.Source); bare != nil && yaml.Unmarshal([]byte(a.Source), &map[string]any{}) != nil {
		r.Add(embedded.CloudConfig, embedded.LineAt(a.Source, bare[2]),
			"the provider parses this as YAML before Jinja runs, so no Machine gets bootstrap data; put the value in quotes").IsRefusal = true
		return r
	}
	// The provider encodes it anew, so only its strings reach Jinja.
	for _, document := range manifest.ParseToLocate(a.Source, placeholder.Values{Verbatim: true}).Documents {
		manifest.Walk(document.Value, nil, func(path manifest.Path, value any) {
			if written := manifest.String(value, nil); jinja.HasTags(written) && len(path) > 0 && !slices.Contains(a.Dropped, path[0]) {
				inString := UserData{Settings: []string{written}}.Read()
				r.Include(nil, inString.Map(func(f *embedded.Fault) { f.Path = path }).Doubted().InDocument(document))
			}
		})
	}
	return r
}

var bareJinja = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[:-] +(\{\{)`) })

// AddedKeys are top-level keys that a provider prints, each with its text, before its own.
type AddedKeys struct {
	Values map[string]string
	// Dropped are the keys that the provider's own then replace.
	Dropped []string
}

// Read implements embedded.Text.
func (a AddedKeys) Read() embedded.Reading {
	r := readKeys(manifest.Keys(a.Values), a.Dropped)
	for _, key := range manifest.Keys(a.Values) {
		_, parsed := embedded.ParseYAML(key+": "+a.Values[key], embedded.CloudConfig, "this, which is printed after its key and a space,")
		r.Include(manifest.Path{key}, parsed.Map(func(f *embedded.Fault) { f.Span = nil }))
		if _, failure := jinja.Parse(a.Values[key], ""); failure != nil {
			r.Add(embedded.Jinja, failure.Span, "%sJinja cannot parse this: %s", dropsAll, failure.Message).Path = manifest.Path{key}
		}
	}
	return r
}

func cloudConfigKeyLike(key string, known []string) string {
	const shortest = 5 // a shorter word is one letter away from too many others
	letters := strings.NewReplacer("_", "", "-", "")
	for _, candidate := range known {
		written, theirs := letters.Replace(strings.ToLower(key)), letters.Replace(candidate)
		if written == theirs || len(written) >= shortest && text.Distance(written, theirs) == 1 {
			return candidate
		}
	}
	return clusterAPINames[key]
}
