kinds: [Packet]
rewritesUserData: renders it as a Go template # NewDevice in pkg/cloud/packet/client.go
