# The catalogue of rules. `kerlint rule`, docs/rules.md and the SARIF help are made from it.
rules:
  - code: KL001
    name: unreadable-file
    level: error
    summary: Unreadable file

  - code: KL002
    name: unused-suppression
    level: advice
    summary: Unused suppression

  - code: KL003
    name: model-not-followed
    level: advice
    summary: Model not followed

  - code: KL101
    name: softmax-one-unit
    level: error
    summary: Softmax one unit

  - code: KL102
    name: categorical-loss-one-unit
    level: error
    summary: Categorical loss one unit

  - code: KL103
    name: label-encoding-mismatch
    level: error
    raises: true
    summary: Label encoding mismatch

  - code: KL104
    name: labels-out-of-range
    level: error
    raises: true
    summary: Labels out of range

  - code: KL105
    name: loss-needs-probabilities
    level: error
    summary: Loss needs probabilities

  - code: KL106
    name: from-logits-on-probabilities
    level: warning
    summary: From logits on probabilities

  - code: KL107
    name: activation-loss-mismatch
    level: warning
    summary: Activation loss mismatch

  - code: KL108
    name: output-cannot-reach-targets
    level: error
    summary: Output cannot reach targets

  - code: KL109
    name: target-shape-mismatch
    level: error
    summary: Target shape mismatch

  - code: KL110
    name: unsuitable-metric
    level: warning
    summary: Unsuitable metric

  - code: KL201
    name: unused-layer
    level: warning
    summary: Unused layer

  - code: KL202
    name: disconnected-graph
    level: error
    raises: true
    summary: Disconnected graph

  - code: KL203
    name: layer-not-called
    level: error
    raises: true
    summary: Layer not called

  - code: KL204
    name: missing-nonlinearity
    level: warning
    summary: Missing nonlinearity

  - code: KL205
    name: hidden-softmax
    level: warning
    summary: Hidden softmax

  - code: KL206
    name: weights-created-in-call
    level: error
    raises: true
    summary: Weights created in call

  - code: KL207
    name: dropout-on-output
    level: warning
    summary: Dropout on output

  - code: KL208
    name: constant-initializer
    level: warning
    summary: Constant initializer

  - code: KL209
    name: duplicate-layer-name
    level: error
    raises: true
    summary: Duplicate layer name

  - code: KL301
    name: shape-collapses
    level: error
    raises: true
    summary: Shape collapses

  - code: KL302
    name: merge-shape-mismatch
    level: error
    raises: true
    summary: Merge shape mismatch

  - code: KL303
    name: wrong-input-rank
    level: error
    raises: true
    summary: Wrong input rank

  - code: KL304
    name: reshape-size-mismatch
    level: error
    raises: true
    summary: Reshape size mismatch

  - code: KL305
    name: input-shape-mismatch
    level: error
    raises: true
    summary: Input shape mismatch

  - code: KL306
    name: embedding-index-out-of-range
    level: error
    raises: true
    summary: Embedding index out of range

  - code: KL401
    name: oversized-flatten-dense
    level: warning
    summary: Oversized flatten dense

  - code: KL402
    name: exceeds-device-memory
    level: warning
    summary: Exceeds device memory

  - code: KL403
    name: batch-implied-by-steps
    level: warning
    summary: Batch implied by steps

  - code: KL404
    name: generator-inflates-batch
    level: warning
    summary: Generator inflates batch

  - code: KL405
    name: data-embedded-in-graph
    level: warning
    summary: Data embedded in graph

  - code: KL406
    name: exceeds-host-memory
    level: warning
    summary: Exceeds host memory

  - code: KL407
    name: array-grown-in-loop
    level: advice
    summary: Array grown in loop

  - code: KL408
    name: models-built-in-loop
    level: advice
    summary: Models built in loop

  - code: KL501
    name: steps-mismatch
    level: warning
    summary: Steps mismatch

  - code: KL502
    name: bad-monitor
    level: warning
    summary: Bad monitor

  - code: KL503
    name: not-passed-to-fit
    level: warning
    summary: Not passed to fit

  - code: KL504
    name: trainable-changed-after-compile
    level: warning
    summary: Trainable changed after compile

  - code: KL505
    name: dataset-result-discarded
    level: error
    summary: Dataset result discarded

  - code: KL506
    name: cache-freezes-randomness
    level: warning
    summary: Cache freezes randomness

  - code: KL507
    name: validation-leak
    level: warning
    summary: Validation leak

  - code: KL508
    name: input-scaling-mismatch
    level: warning
    summary: Input scaling mismatch

  - code: KL509
    name: shuffled-predictions
    level: warning
    summary: Shuffled predictions

  - code: KL510
    name: extreme-learning-rate
    level: warning
    summary: Extreme learning rate

  - code: KL511
    name: unscaled-pixels
    level: advice
    summary: Unscaled pixels

  - code: KL601
    name: removed-argument
    level: error
    raises: true
    summary: Removed argument

  - code: KL602
    name: removed-api
    level: error
    raises: true
    summary: Removed api

  - code: KL603
    name: tf-op-on-keras-tensor
    level: error
    raises: true
    summary: Tf op on keras tensor

  - code: KL604
    name: bad-save-path
    level: error
    raises: true
    summary: Bad save path

  - code: KL605
    name: invalid-argument
    level: error
    raises: true
    summary: Invalid argument
