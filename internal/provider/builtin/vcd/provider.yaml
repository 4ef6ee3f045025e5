labels: [infrastructure-vcd]
kinds: [VCD]
