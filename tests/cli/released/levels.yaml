rules:
- code: KL101
  name: softmax-one-unit
  level: warning
  summary: '...'
  explanation: '...'
  bad: '...'
  good: '...'
  since: 0.1.0
- code: KL401
  name: oversized-flatten-dense
  level: warning
  summary: '...'
  thresholds:
    weights: 5000000
    share: 0.5
    weights_at_any_share: 50000000
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL403
  name: batch-implied-by-steps
  level: warning
  summary: '...'
  thresholds:
    modest_batch: 1024
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL404
  name: generator-inflates-batch
  level: warning
  summary: '...'
  thresholds:
    modest_batch: 64
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL405
  name: data-embedded-in-graph
  level: warning
  summary: '...'
  thresholds:
    argument_bytes: 67108864
    argument_items: 10000
    tensor_bytes: 2147483648
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL408
  name: models-built-in-loop
  level: advice
  summary: '...'
  thresholds:
    models: 5
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL501
  name: steps-mismatch
  level: warning
  summary: '...'
  thresholds:
    share: 0.1
  explanation: '...'
  bad: '...'
  good: '...'
- code: KL510
  name: extreme-learning-rate
  level: warning
  summary: '...'
  thresholds:
    tiny: 1000
    large: 50000
    lowest: 1.0e-08
  explanation: '...'
  bad: '...'
  good: '...'
