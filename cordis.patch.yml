# The plugin starts from the preset `recommended` in code, because a user's patch replaces this whole config.
- insert:
    - id: density-guard
      name: density-guard/dsh
      config: {}
