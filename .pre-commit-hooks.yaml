- id: cf-drift
  name: Stale decisions and docs
  entry: cf drift --check --since HEAD
  language: python
  pass_filenames: false
  always_run: true
