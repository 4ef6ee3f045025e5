controlPlane:
  replicas: 5
  size: large
