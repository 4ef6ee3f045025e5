labels: [infrastructure-ibmcloud]
kinds: [IBMPowerVS, IBMVPC]
