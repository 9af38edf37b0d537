"""Layers that turn sound into spectrograms."""

from dataclasses import replace

from kerlint.layers.families.arguments import Config, axis_size, flag, size, times
from kerlint.layers.families.base import KerasLayer, weight
from kerlint.layers.families.spatial import Grid, Spatial, padding_of
from kerlint.layers.registry import register
from kerlint.layers.spec import Untraceable
from kerlint.model.nodes import Call, Weight
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


@register
class MelSpectrogram(KerasLayer):
    signature = (
        'fft_length=2048, sequence_stride=512, sequence_length=None, window="hann", '
        "sampling_rate=16000, num_mel_bins=128, min_freq=20.0, max_freq=None, power_to_db=True, "
        "top_db=80.0, mag_exp=2.0, min_power=1e-10, ref_power=1.0"
    )
    role = "preprocessing"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if isinstance(shape, Unknown) or len(shape) > 2:
            return UNKNOWN
        frames, stride = axis_size(shape, -1), size(call.config, "sequence_stride")
        if isinstance(frames, int):
            frames = (frames + stride + 1) // stride if isinstance(stride, int) else UNKNOWN
        return (*shape[:-1], size(call.config, "num_mel_bins"), frames)


@register
class STFTSpectrogram(Spatial):
    signature = (
        'mode="log", frame_length=256, frame_step=None, fft_length=None, window="hann", '
        'periodic=False, scaling="density", padding="valid", expand_dims=False, data_format=None'
    )
    role = "preprocessing"
    rank = 1

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        result = super().shape_after(call, shape)
        return UNKNOWN if isinstance(flag(call.config, "expand_dims"), Unknown) else result

    def transform(self, call: Call, grid: Grid) -> Shape:
        config = call.config
        length, step = size(config, "frame_length"), size(config, "frame_step")
        if config.get("frame_step") is None and isinstance(length, int) and length > 1:
            step = length // 2
        frames = grid.slide([length], [step], padding_of(config), "one frame")
        mode = config.get("mode")
        parts = (2 if mode == "stft" else 1) if isinstance(mode, str) else UNKNOWN
        bands = times(_frequencies(config), parts)
        if flag(config, "expand_dims") is True:
            return replace(frames, extent=(*frames.extent, bands)).shape
        return replace(frames, channels=times(grid.channels, bands)).shape

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        mode = call.config.get("mode")
        if not isinstance(mode, str):
            raise Untraceable("the value of mode is not known")
        dims = (size(call.config, "frame_length"), 1, _frequencies(call.config))
        parts = [mode] if mode in ("real", "imag") else ["real", "imag"]
        return [weight(call, f"{part}_kernel", *dims) for part in parts]


def _frequencies(config: Config) -> Maybe[int]:
    points, length = size(config, "fft_length"), size(config, "frame_length")
    if config.get("fft_length") is None and isinstance(length, int):
        points = 1 << (length - 1).bit_length()
    return UNKNOWN if isinstance(points, Unknown) else points // 2 + 1
