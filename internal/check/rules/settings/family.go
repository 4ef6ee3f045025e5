// Package settings has the rules about settings that a cluster accepts, and that do not do what their author expects.
package settings

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Accepted but wrong",
	healthCheckDisabled, rollingUpdateIgnored, settingIgnored, classSettingDropped, autoscalerRange, sharedProviderID,
	networkOverlap, machineInfrastructure, ownedField, providerQuirk, kubeletLabel, kubeadmSectionIgnored, firstNodeOnly,
	kubeadmArgument, selectorMatchesNothing,
)
