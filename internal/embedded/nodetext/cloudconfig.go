package nodetext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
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

// CloudConfig returns the faults of a text for cloud-init. Images add modules of their own, so an unknown key counts only if it
// resembles a known one.
func CloudConfig(source string) ([]Fault, ledger.Outcome) {
	documents, faults, ended := parseYAML(source, "the cloud-config")
	known := strings.Fields(cloudConfigKeys)
	for _, document := range documents {
		for _, key := range manifest.Keys(manifest.Map(document.Value, nil)) {
			if meant := cloudConfigKeyLike(key, known); meant != "" && !slices.Contains(known, key) && !IsOpaque(key) {
				faults = append(faults, Fault{
					Span: document.Locate(manifest.Path{key}).KeySpan(), Instead: meant, IsUnknownField: true,
					Message: fmt.Sprintf("cloud-init has no key %q, and ignores it; did you mean %q?", key, meant),
				})
			}
		}
	}
	return faults, ended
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
