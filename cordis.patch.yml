# The plugin starts from the preset `recommended` in code, because a user's patch replaces this whole config.
- insert:
    - id: density-guard
      # From 0.1.5 on, DSH looks for a panel only in a row that is named by the bare package.
      name: density-guard
      config: {}
