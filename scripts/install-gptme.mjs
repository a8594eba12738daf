// Installs the real gptme for the tests, and the linter and type checker for the plugin.
import { virtualEnvironment } from './virtual-environment.mjs'

virtualEnvironment('gptme', ['gptme==0.35.1', 'ruff==0.17.8', 'mypy==2.5.0'])
