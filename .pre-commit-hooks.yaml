- id: cf-drift
  name: Stale decisions and docs
  entry: cf drift --check --since HEAD
  language: python
  pass_filenames: false
  always_run: true
- id: cf-review
  name: What the change left behind
  entry: cf review --check
  language: python
  pass_filenames: false
  always_run: true
