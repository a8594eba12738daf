# Try it: density-guard explain --config examples/strategies/strategies.yml examples/strategies/terraform-plan.txt
extends: recommended
strategies:
  terraform-plan: { module: ./terraform-plan.mjs }
  german-anchors: { module: ./german-anchors.mjs }
sinks:
  warning-webhook: { module: ./warning-webhook.mjs }
