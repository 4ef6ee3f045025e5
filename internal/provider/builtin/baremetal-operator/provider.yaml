kinds: [BareMetalHost]
ownGroup: metal3.io
