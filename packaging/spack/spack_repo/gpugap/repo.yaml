repo:
  namespace: gpugap
  api: v2.0
