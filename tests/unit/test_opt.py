"""hlo-opt as a user meets it when something is wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from hlo_tools.opt import main
from hlo_transforms.pipeline import parse_passes

GOOD = "ENTRY main {\n  x = f32[2] parameter(0)\n  y = f32[2] negate(x)\n}\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.hlo").write_text(GOOD)


def failure(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    return stopped.value.code


def test_bad_input_gives_one_line_and_status_one_and_spares_the_output():
    Path("bad.hlo").write_text(GOOD + "// -----\n" + GOOD.replace("f32[2] negate", "f32[3] negate"))
    Path("out.hlo").write_text("precious")
    command = [Path(sys.executable).with_name("hlo-opt"), "bad.hlo", "--split-input-file", "-o", "out.hlo"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "bad.hlo:8:3: error: negate %y: the result should be f32[2], but is f32[3]\n"
    assert Path("out.hlo").read_text() == "precious"
    assert sorted(os.listdir()) == ["bad.hlo", "good.hlo", "out.hlo"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (GOOD[:30].encode(), "in.txt:2:18: error: expected '(', but found the end of the input"),
        (b"\x89PNG\r\n", "in.txt:1:1: error: the file is not UTF-8 text: it has the byte 0x89 here"),
        (GOOD.encode("utf-16"), "in.txt:1:1: error: the file is not UTF-8 text: it has the byte 0xff here"),
        (b"", "in.txt:1:1: error: the input is empty"),
    ],
)
def test_damaged_files(contents, message):
    Path("in.txt").write_bytes(contents)
    assert failure("in.txt") == message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.hlo"], "missing.hlo: No such file or directory"),
        (["good.hlo", "-o", "nowhere/out.hlo"], "nowhere/out.hlo: No such file or directory"),
        (["good.hlo", "--passes=slice-snker"], "no pass named slice-snker; did you mean slice-sinker?"),
        (["good.hlo", "--passes=dce{fast=true}"], "bad options in dce{fast=true}"),
        (["good.hlo", "--passes=dce{"], "Error parsing pass pipeline"),
        (["good.hlo", "-p", "mlir-opt{executable=missing}"], "mlir-opt: missing is not available"),
        (["good.hlo", "-t", "hlo{"], "Error parsing pass pipeline"),
        (["good.hlo", "-t", "hlo{x=1}"], "not found in expected arguments"),
    ],
)
def test_bad_arguments(arguments, message):
    assert message in failure(*arguments)


def test_hlo_text_under_an_mlir_name_gets_a_hint():
    main(["good.hlo", "-o", "good.mlir"])
    assert failure("good.mlir") == "good.mlir:1:11: error: this is HLO text: read it with -f hlo"


def test_pipelines_may_be_written_loosely():
    passes = parse_passes(
        'dce, rematerialization{memory-limit=1.5GB}, mlir-opt{executable="a, b=c",generic=false}'
    )
    assert [step.name for step in passes] == ["hlo-dce", "hlo-rematerialization", "mlir-opt"]
    assert (passes[1].memory_limit, passes[2].executable, passes[2].generic) == ("1.5GB", "a, b=c", False)


def test_a_file_can_be_rewritten_in_place_and_keeps_its_mode():
    Path("good.hlo").chmod(0o640)
    main(["good.hlo", "-o", "good.hlo"])
    assert "ROOT %y = f32[2]{0} negate(%x)" in Path("good.hlo").read_text()
    assert Path("good.hlo").stat().st_mode & 0o777 == 0o640


def test_a_pass_that_breaks_the_module_is_named():
    Path("breaker.py").write_text(
        "from hlo_dialect import entry_computation\n"
        "from hlo_transforms import HloPass\n"
        "class Breaker(HloPass):\n"
        "    name = 'breaker'\n"
        "    def run(self, module):\n"
        "        entry = entry_computation(module)\n"
        "        entry.reorder(entry.instructions()[::-1])\n"
    )
    assert "after the pass breaker: negate %y: uses %x" in failure(
        "good.hlo", "--load=breaker.py", "-p=breaker"
    )


def test_checking_hlo_text_needs_no_other_dialect():
    program = (
        "import sys; from hlo_tools.opt import main; main(['good.hlo', '-p', 'dce', '--check-equivalence']);"
        "sys.exit('xdsl.dialects.func' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_hlo_text_needs_neither_numpy_nor_jax():
    program = (
        "import sys; from hlo_tools.opt import main; main(['good.hlo', '-p', 'dce']);"
        "sys.exit(bool({'numpy', 'jax', 'jaxlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
