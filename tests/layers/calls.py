"""Layer calls to compare with Keras: (layer, input shapes, how it is called)."""

ROW, STEPS, IMAGE, VOLUME = (None, 6), (None, 7, 4), (None, 9, 8, 3), (None, 6, 7, 8, 2)
CLIP, OPEN_IMAGE, OPEN_STEPS = (None, 2, 9, 8, 3), (None, None, None, 3), (None, None, 4)
FIRST = "data_format='channels_first'"


def on(shapes, *layers, call="x", dtype="float32"):
    shapes = shapes if isinstance(shapes, list) else [shapes]
    return [(layer, shapes, {"call": call, "dtype": dtype}) for layer in layers]


# Keras 2 and 3 both have these, and both accept them.
COMMON = [
    *on(ROW, "Dense(3)", "Dense(3, 'relu', False)"),
    *on(ROW, "Activation('tanh')", "ReLU(6)", "LeakyReLU(0.1)", "ELU()", "Softmax()", "PReLU()"),
    *on(ROW, "Dropout(0.5)", "GaussianNoise(1)", "GaussianDropout(0.1)", "AlphaDropout(0.1)"),
    *on(ROW, "RepeatVector(3)", "Reshape((2, 3))", "Reshape((-1, 2))", "Flatten()", "Identity()"),
    *on(ROW, "Masking()", "ActivityRegularization(0.1)", "Rescaling(0.5)", "UnitNormalization()"),
    *on(ROW, "Normalization()", "Normalization(None)", "Normalization(mean=0.0, variance=1.0)"),
    *on(ROW, "Dense(3, dtype='mixed_float16')", "Dense(3, dtype='float64')"),
    *on(ROW, "Embedding(10, 3)", "Flatten()", "Reshape((3, 2))", dtype="int32"),
    *on(ROW, "CategoryEncoding(5)", "CategoryEncoding(5, 'count')", dtype="int32"),
    *on((None, 1), "CategoryEncoding(5, 'one_hot')", "Hashing(4)", dtype="int64"),
    *on((None, 1), "IntegerLookup(vocabulary=[3, 4])", dtype="int64"),
    *on((None, 1), "StringLookup(vocabulary=['a'])", dtype="string"),
    *on((None, 1), "TextVectorization(output_sequence_length=5, vocabulary=['a'])", dtype="string"),
    *on((None,), "Flatten()"),
    *on(STEPS, "Dense(3)", "Permute((2, 1))", "SpatialDropout1D(0.1)", "PReLU(shared_axes=[1])"),
    *on(STEPS, "Conv1D(2, 3)", "Conv1D(2, 3, padding='causal', dilation_rate=2)"),
    *on(STEPS, "Convolution1D(4, 2, 2, 'SAME', groups=2)", f"Conv1D(2, 3, {FIRST})"),
    *on(STEPS, "Conv1DTranspose(2, 3, 2)", "DepthwiseConv1D(3, depth_multiplier=2)"),
    *on(STEPS, "SeparableConv1D(5, 3)", "MaxPool1D()", "AvgPool1D(3, 1)", "GlobalAvgPool1D()"),
    *on(STEPS, f"GlobalMaxPool1D({FIRST}, keepdims=True)", "UpSampling1D(3)", "Cropping1D(2)"),
    *on(STEPS, "ZeroPadding1D((1, 2))", "LayerNormalization([1, 2])", "GroupNormalization(2)"),
    *on(STEPS, "LayerNormalization(center=False)", "BatchNormalization(1, scale=False)"),
    *on(STEPS, "LSTM(3)", "LSTM(3, return_sequences=True, return_state=True)", "SimpleRNN(3)"),
    *on(STEPS, "GRU(3, return_state=True)", "GRU(3, reset_after=False)", "RNN(GRUCell(3))"),
    *on(STEPS, "RNN([LSTMCell(3), SimpleRNNCell(2)], True)", "LSTM(3, use_bias=False)"),
    *on(STEPS, "RNN(StackedRNNCells([GRUCell(3), GRUCell(2)]))", "Bidirectional(GRU(3), None)"),
    *on(
        STEPS, "Bidirectional(LSTM(3, return_state=True))", "Bidirectional(RNN(GRUCell(2)), 'sum')"
    ),
    *on(STEPS, "Bidirectional(SimpleRNN(3), backward_layer=GRU(2, go_backwards=True))"),
    *on(STEPS, "TimeDistributed(Dense(3))", "TimeDistributed(RepeatVector(2))"),
    *on(STEPS, "EinsumDense('abc,cd->abd', (None, 5), bias_axes='d')"),
    *on(STEPS, "EinsumDense('...c,cde->...de', (2, 5), bias_axes='de')"),
    *on(STEPS, "EinsumDense('ab...,bc->ac...', 5, bias_axes='c')"),
    *on((5, 7, 4), "LSTM(3, stateful=True)"),
    *on(OPEN_STEPS, "LSTM(3, return_sequences=True)", "Conv1D(2, 3)", "Flatten()"),
    *on(OPEN_STEPS, "Reshape((-1, 2))", "UpSampling1D()", "Cropping1D()", "Conv1DTranspose(2, 3)"),
    *on([STEPS, (None, 3), (None, 3)], "LSTM(3)", call="x, initial_state=[y, z]"),
    *on([STEPS, (None, 3), (None, 3)], "Bidirectional(GRU(3))", call="x, initial_state=[y, z]"),
    *on([STEPS, (None, 3)], "GRU(3)", call="x, initial_state=y"),
    *on(IMAGE, "Conv2D(4, 3)", "Conv2D(4, (2, 3), (2, 1), 'same')", f"Conv2D(4, 2, {FIRST})"),
    *on(IMAGE, "Conv2D(6, 3, dilation_rate=(2, 3), groups=3, use_bias=False)", "Conv2D(4, 3, 3)"),
    *on(IMAGE, "Conv2DTranspose(4, 3, 2, 'same')", "Conv2DTranspose(4, 2, 3)"),
    *on(IMAGE, "Conv2DTranspose(4, (3, 4), 2, 'same', 1)", "Conv2DTranspose(4, 3, 2, 'valid', 1)"),
    *on(IMAGE, f"Conv2DTranspose(4, 3, {FIRST})", "DepthwiseConv2D(3, 2, depth_multiplier=2)"),
    *on(IMAGE, "SeparableConv2D(4, 3, depth_multiplier=2)", "MaxPooling2D(2, 2)"),
    *on(IMAGE, "MaxPool2D(3, 2, 'same')", f"AveragePooling2D((2, 1), {FIRST})", "Flatten()"),
    *on(IMAGE, "GlobalAveragePooling2D()", "GlobalMaxPooling2D(keepdims=True)"),
    *on(IMAGE, "UpSampling2D((2, 3))", "ZeroPadding2D(((0, 1), (2, 3)))", "Cropping2D((1, 2))"),
    *on(IMAGE, f"ZeroPadding2D(2, {FIRST})", "BatchNormalization()", "SpatialDropout2D(0.1)"),
    *on(IMAGE, "Resizing(4, 5)", "CenterCrop(4, 5)", "RandomCrop(4, 5)", "RandomFlip()"),
    *on(IMAGE, "SpectralNormalization(Conv2D(4, 3))", "ConvLSTM1D(2, 3)"),
    *on(IMAGE, "TimeDistributed(Conv1D(2, 3))", "TimeDistributed(TimeDistributed(Dense(2)))"),
    *on(OPEN_IMAGE, "Conv2D(4, 3)", "MaxPooling2D()", "UpSampling2D()", "ZeroPadding2D()"),
    *on(VOLUME, "Conv3D(2, (1, 2, 3))", "Conv3DTranspose(2, 2, 2)", "MaxPooling3D()"),
    *on(VOLUME, "AvgPool3D(3)", "GlobalAvgPool3D()", "GlobalMaxPool3D()", "UpSampling3D()"),
    *on(VOLUME, "ZeroPadding3D()", "Cropping3D()", "SpatialDropout3D(0.1)"),
    *on(CLIP, "ConvLSTM2D(2, 3, padding='same', return_sequences=True)"),
    *on(CLIP, "ConvLSTM2D(2, 3, return_state=True)", "Bidirectional(ConvLSTM2D(2, 3))"),
    *on(CLIP, "TimeDistributed(MaxPooling2D())", "TimeDistributed(Flatten())"),
    *on((None, 2, 4, 4, 4, 1), "ConvLSTM3D(2, 3)"),
    *on([STEPS, STEPS], "Add()", "Subtract()", "Maximum()", "Minimum()", call="[x, y]"),
    *on([STEPS, STEPS], "Concatenate()", "Concatenate(1)", "Dot(2)", "Dot(1)", call="[x, y]"),
    *on([STEPS, (None, 1, 4), (None, 7, 1)], "Multiply()", "Average()", call="[x, y, z]"),
    *on([STEPS, (None, 4)], "Add()", "Dot((2, 1))", "Dot(-1)", call="[x, y]"),
    *on([ROW, ROW], "Dot(1)", "Concatenate(0)", call="[x, y]"),
    *on([OPEN_STEPS, STEPS], "Concatenate(1)", call="[x, y]"),
    *on([STEPS, (None, 5, 4)], "Attention()", "Attention(True, 'concat')", call="[x, y]"),
    *on([STEPS, (None, 5, 4)], "AdditiveAttention()", call="[x, y], return_attention_scores=True"),
    *on([STEPS, (None, 5, 6)], "MultiHeadAttention(2, 3)", call="x, y"),
    *on(STEPS, "MultiHeadAttention(2, 3)", call="x, x, return_attention_scores=True"),
    *on(IMAGE, "MultiHeadAttention(2, 3, attention_axes=(1, 2))", call="x, x"),
    *on(
        [STEPS, (None, 5, 6), (None, 5, 2)],
        "MultiHeadAttention(2, 3, 5, use_bias=False, output_shape=(2, 8))",
        call="key=z, value=y, query=x",
    ),
]

ONLY_KERAS3 = [
    *on(ROW, "TernaryDense(3)", "RMSNormalization()", "LayerNormalization(rms_scaling=True)"),
    *on(ROW, "BatchNormalization(renorm=True)", "Discretization([0.0, 1.0])"),
    *on(ROW, "Discretization([0.0, 1.0], output_mode='one_hot')"),
    *on(ROW, "ReversibleEmbedding(9, 6, False)", "CategoryEncoding(5, 'one_hot')", dtype="int32"),
    *on(ROW, "ReversibleEmbedding(9, 6)", call="x, reverse=True"),
    *on([(None, 1), (None, 1)], "HashedCrossing(5, 'one_hot')", call="(x, y)", dtype="int32"),
    *on((None,), "TextVectorization(vocabulary=['a'])", dtype="string"),
    *on(
        (None,),
        "TextVectorization(9, output_mode='count', pad_to_max_tokens=True, vocabulary=['a'])",
        dtype="string",
    ),
    *on(STEPS, "AdaptiveMaxPooling1D(2)", f"ZeroPadding1D(2, {FIRST})"),
    *on(STEPS, "GroupedQueryAttention(3, 4, 2)", call="x, x, return_attention_scores=True"),
    *on(STEPS, "MultiHeadAttention(2, 3, use_gate=True)", call="x, x"),
    *on([OPEN_STEPS, STEPS], "Add()", "Concatenate()", call="[x, y]"),
    *on(IMAGE, "AdaptiveAveragePooling2D((2, 3))", f"Resizing(4, 5, {FIRST})", "AutoContrast()"),
    *on(IMAGE, "Pipeline([Rescaling(0.5), Resizing(4, 5), Normalization()])", "RandomZoom(0.1)"),
    *on(VOLUME, "AdaptiveAveragePooling3D(2)", "AdaptiveMaxPooling3D(2)"),
    *on(STEPS, "AdaptiveAveragePooling1D(2)"),
    *on(IMAGE, "AdaptiveMaxPooling2D(2)", "AugMix()", "CutMix()", "Equalization()", "MixUp()"),
    *on(IMAGE, "ContrastLimitedAdaptiveHistogramEqualization()", "MaxNumBoundingBoxes(2)"),
    *on(IMAGE, "Mosaic()", "RandAugment()", "RandomBrightness(0.1)", "RandomColorJitter()"),
    *on(IMAGE, "RandomColorDegeneration(0.1)", "RandomContrast(0.1)", "RandomElasticTransform()"),
    *on(IMAGE, "RandomErasing()", "RandomGaussianBlur()", "RandomGrayscale()", "RandomHue(0.1)"),
    *on(IMAGE, "RandomInvert()", "RandomPerspective()", "RandomPosterization(4)", "RandomShear()"),
    *on(IMAGE, "RandomRotation(0.1)", "RandomSaturation(0.1)", "RandomSharpness(0.1)"),
    *on(IMAGE, "RandomTranslation(0.1, 0.1)", "Solarization()"),
    *on((None, 3000), "MelSpectrogram(num_mel_bins=8)"),
    *on((None, 300, 2), "STFTSpectrogram(frame_length=50)", "STFTSpectrogram('real', 32, 8, 64)"),
    *on((None, 300, 2), "STFTSpectrogram('stft', 32, expand_dims=True, padding='same')"),
]

ONLY_KERAS2 = [
    *on(ROW, "ThresholdedReLU()", "Dense(3, activation=PReLU())", "LeakyReLU(alpha=0.1)"),
    *on(STEPS, "LocallyConnected1D(2, 3, 2)", "AveragePooling1D()"),
    *on((7, 5, 4), "LSTM(3, time_major=True, return_sequences=True, return_state=True)"),
    *on([STEPS, (None, 3), (None, 3)], "LSTM(3)", call="[x, y, z]"),
    *on(IMAGE, "LocallyConnected2D(2, (3, 2))", "Conv1D(2, 3)"),
]


def refused(kind, *cases):
    return [(kind, *case) for group in cases for case in group]


# Both versions refuse these, when the model is built or when it first runs.
REFUSALS = [
    *refused(
        "rank",
        on(ROW, "LSTM(3)", "Bidirectional(GRU(3))", "Conv1D(2, 3)", "MaxPooling1D()"),
        on(ROW, "TimeDistributed(Dense(3))", "GlobalAveragePooling1D()", "BatchNormalization(3)"),
        on(STEPS, "Conv2D(2, 3)", "RepeatVector(2)", "SpatialDropout2D(0.1)", "UpSampling2D()"),
        on(IMAGE, "LSTM(3)", "MaxPooling1D()", "Permute((2, 1))", "ConvLSTM2D(2, 3)"),
        on(IMAGE, "TimeDistributed(Conv2D(2, 3))", "Conv1DTranspose(2, 3)"),
        on((None,), "Dense(3)"),
    ),
    *refused(
        "collapse",
        on(IMAGE, "Conv2D(2, 9)", "MaxPooling2D(9)", f"Conv2D(2, 4, {FIRST})", "Cropping2D(4)"),
        on(STEPS, "Conv1D(2, 3, dilation_rate=4)", "Cropping1D((3, 4))", "DepthwiseConv1D(8)"),
        on(CLIP, "TimeDistributed(Conv2D(2, 9))"),
    ),
    *refused("reshape", on(ROW, "Reshape((4, 2))", "Reshape((-1, 4))", "Reshape((-1, 6, 6))")),
    *refused(
        "merge",
        on([STEPS, (None, 6, 4)], "Add()", "Concatenate()", "Dot(1)", call="[x, y]"),
        on([STEPS, (None, 1, 4)], "Concatenate()", call="[x, y]"),
        on([STEPS, ROW], "Multiply()", "Concatenate()", call="[x, y]"),
        on([(2, 6), (3, 6)], "Add()", call="[x, y]"),
        on([STEPS, (None, 7, 5)], "Attention()", call="[x, y]"),
        on([STEPS, STEPS, (None, 5, 4)], "MultiHeadAttention(2, 3)", call="x, y, z"),
    ),
    *refused("weights", on([STEPS, (None, 5)], "GRU(3)", call="x, initial_state=y")),
    *refused(
        "argument",
        on(STEPS, "Conv1D(2, (3, 3))", "Permute((0, 1))", "GroupNormalization(3)"),
        on(IMAGE, "Conv2D(4, 3, groups=2)", "Reshape((-1, -1))"),
        on((None, None), "Dense(3)"),
        on([ROW, ROW], "Add()", "Concatenate()", call="x"),
        on([ROW, ROW, ROW], "Subtract()", call="[x, y, z]"),
    ),
]
