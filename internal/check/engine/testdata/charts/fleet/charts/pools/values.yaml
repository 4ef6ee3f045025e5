pools:
- name: batch
  machine: {size: small, diskGiB: 40}
- name: web
  machine:
    size: large
