"""Attributes with one entry for each dimension: slices, padding, windows and convolution labels."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from hlo_dialect.attributes.base import HloAttr
from hlo_dialect.errors import shorten
from hlo_dialect.shapes import Dims
from hlo_dialect.text.scanner import Scanner, token

_GRID = token(r"(-?\d{1,19}(?:[_x]-?\d{1,19})*)")


def _read_grid(scanner: Scanner, what: str, *widths: int) -> list[Dims]:
    """`1_2x3_4` is [(1, 2), (3, 4)]. Each entry has one of the given lengths."""
    start = scanner.pos
    entries = [tuple(map(int, entry.split("_"))) for entry in scanner.need(_GRID, what)[1].split("x")]
    if any(len(entry) not in widths for entry in entries):
        scanner.pos = start
        scanner.expected(what)
    return entries


class Range(NamedTuple):
    """`[start:limit:stride]` of one dimension."""

    start: int
    limit: int
    stride: int = 1

    @property
    def size(self) -> int:
        return -((self.start - self.limit) // self.stride)

    def __str__(self) -> str:
        return f"[{self.start}:{self.limit}{'' if self.stride == 1 else f':{self.stride}'}]"


Ranges = tuple[Range, ...]


class RangesAttr(HloAttr[Ranges]):
    name = "hlo.ranges"

    @classmethod
    def read(cls, scanner: Scanner) -> Ranges:
        def one_range() -> Range:
            scanner.expect("[")
            start = scanner.integer()
            scanner.expect(":")
            limit = scanner.integer()
            stride = scanner.integer() if scanner.accept(":") else 1
            scanner.expect("]")
            return Range(start, limit, stride)

        return scanner.listed(one_range)

    @classmethod
    def write(cls, value: Ranges) -> str:
        return f"{{{', '.join(map(str, value))}}}"

    @classmethod
    def convert(cls, value: Iterable[Iterable[int]]) -> Ranges:
        return tuple(Range(*map(int, entry)) for entry in value)


class PadDim(NamedTuple):
    """Elements added before, after and between those of one dimension. Negative edges cut."""

    low: int = 0
    high: int = 0
    interior: int = 0

    def padded(self, size: int) -> int:
        return self.low + size + max(size - 1, 0) * self.interior + self.high


Padding = tuple[PadDim, ...]


class PaddingAttr(HloAttr[Padding]):
    name = "hlo.padding"

    @classmethod
    def read(cls, scanner: Scanner) -> Padding:
        return cls.convert(_read_grid(scanner, "padding such as 0_0x1_2_1", 2, 3))

    @classmethod
    def write(cls, value: Padding) -> str:
        width = 3 if any(entry.interior for entry in value) else 2
        return "x".join("_".join(map(str, entry[:width])) for entry in value)

    @classmethod
    def convert(cls, value: Iterable[Iterable[int]]) -> Padding:
        return tuple(PadDim(*map(int, entry)) for entry in value)


class WindowDim(NamedTuple):
    """How a window slides along one dimension."""

    size: int
    stride: int = 1
    low: int = 0
    high: int = 0
    base_dilation: int = 1
    window_dilation: int = 1
    is_reversed: bool = False

    @property
    def extent(self) -> int:
        """How far the window reaches, with the holes of its dilation."""
        return (self.size - 1) * self.window_dilation + 1

    def positions(self, base_size: int) -> int:
        """How many places the window takes on a dimension of `base_size`."""
        base = PadDim(self.low, self.high, self.base_dilation - 1).padded(base_size)
        return max(0, (base - self.extent) // self.stride + 1)


Window = tuple[WindowDim, ...]


class WindowAttr(HloAttr[Window]):
    """`{size=3x3 stride=2x2 pad=1_1x1_1 lhs_dilate=1x1 rhs_dilate=1x1 rhs_reversal=0x0}`."""

    name = "hlo.window"
    _FIELDS = {
        "size": ("size",),
        "stride": ("stride",),
        "pad": ("low", "high"),
        "lhs_dilate": ("base_dilation",),
        "rhs_dilate": ("window_dilation",),
        "rhs_reversal": ("is_reversed",),
    }

    @classmethod
    def read(cls, scanner: Scanner) -> Window:
        start = scanner.pos
        scanner.expect("{")
        columns: dict[str, tuple[Any, ...]] = {}
        while not scanner.accept("}"):
            fields = cls._FIELDS[scanner.choice(*cls._FIELDS)]
            scanner.expect("=")
            entries = _read_grid(scanner, f"{'_'.join(fields)} for each dimension", len(fields))
            columns.update(zip(fields, zip(*entries)))
        if any(len(column) != len(columns.get("size", ())) for column in columns.values()):
            scanner.fail("each field of a window needs as many entries as its size", start)
        if "is_reversed" in columns:
            columns["is_reversed"] = tuple(map(bool, columns["is_reversed"]))
        return tuple(WindowDim(**dict(zip(columns, row))) for row in zip(*columns.values()))

    @classmethod
    def write(cls, value: Window) -> str:
        def column(window: Window, fields: tuple[str, ...]) -> str:
            return "x".join("_".join(str(int(getattr(dim, field))) for field in fields) for dim in window)

        defaults = (WindowDim(size=-1),) * len(value)
        written = (
            f"{key}={column(value, fields)}"
            for key, fields in cls._FIELDS.items()
            if column(value, fields) != column(defaults, fields) or (key == "size" and value)
        )
        return f"{{{' '.join(written)}}}"

    @classmethod
    def convert(cls, value: Iterable[WindowDim]) -> Window:
        return tuple(value)


class ConvDims(NamedTuple):
    """Which dimension of a convolution's input, kernel and output plays which part."""

    input_batch: int
    input_feature: int
    input_spatial: Dims
    kernel_input_feature: int
    kernel_output_feature: int
    kernel_spatial: Dims
    output_batch: int
    output_feature: int
    output_spatial: Dims


class ConvDimsAttr(HloAttr[ConvDims]):
    """`b01f_01io->b01f`. A `?` marks a dimension that plays no part."""

    name = "hlo.conv_dims"
    _LABELS = token(r"([0-9bf?]+)_([0-9io?]+)->([0-9bf?]+)")
    _LETTERS = ("bf", "io", "bf")

    @classmethod
    def read(cls, scanner: Scanner) -> ConvDims:
        start, found = scanner.pos, scanner.need(cls._LABELS, "labels such as b01f_01io->b01f")
        digits = "0123456789"[: sum(label.isdigit() for label in found[1])]
        fields: list[Any] = []
        for labels, letters in zip(found.groups(), cls._LETTERS):
            if sorted(labels.replace("?", "")) != sorted(letters + digits):
                scanner.fail(f"{shorten(labels)} needs each of the labels {letters}{digits} once", start)
            fields += [*map(labels.index, letters), tuple(map(labels.index, digits))]
        return ConvDims(*fields)

    @classmethod
    def write(cls, value: ConvDims) -> str:
        def labels(letters: str, first: int, second: int, spatial: Dims) -> str:
            named = dict(zip((first, second, *spatial), letters + "0123456789"))
            return "".join(named.get(dimension, "?") for dimension in range(max(named) + 1))

        return f"{labels('bf', *value[:3])}_{labels('io', *value[3:6])}->{labels('bf', *value[6:])}"
