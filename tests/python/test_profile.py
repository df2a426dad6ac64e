"""clarray.profile."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import clarray
from fusion_mode import fusion
from samples import DEVICE


@pytest.fixture
def a():
    with fusion("off"):
        yield clarray.ones((300, 300), "float32")


def names(profile):
    return [launch.name for launch in profile.launches]


def test_kernels_transfers_and_products_are_recorded_in_order(a):
    with clarray.profile() as profile:
        b = clarray.exp(a) @ clarray.asarray(numpy.ones((300, 20), "float32"))
        assert b[0].get() == pytest.approx([300 * numpy.e] * 20, rel=1e-5)
    assert names(profile) == ["exp", "upload", "matmul", "download"]
    first, *_, last = profile.launches
    assert first.start_us == 0 < first.duration_us <= last.start_us
    assert DEVICE["name"] in str(profile)
    assert {line.split()[-1] for line in profile.table().splitlines()[2:]} == set(names(profile))


def test_profiles_nest_and_see_only_their_own_block(a):
    a + 1
    with clarray.profile() as outer:
        a * 2
        with clarray.profile() as inner:
            a - 3
        with pytest.raises(RuntimeError, match="running already"), outer:
            pass
    a / 4
    assert (names(outer), names(inner)) == (["multiply", "subtract"], ["subtract"])


def test_a_stream_has_its_own_queue_again_afterwards(a):
    with clarray.cuda.Stream() as stream:
        before = stream.ptr
        with clarray.profile():
            a + 1
        assert stream.ptr == before


def test_an_empty_profile_has_a_table():
    with clarray.profile() as profile:
        pass
    assert "0 launches" in profile.table()


def test_a_long_profile_keeps_every_launch(a):
    corner = a[0, :3]
    with clarray.profile() as profile:
        for _ in range(3000):
            corner += 1
    assert len(profile.launches) == 3000
    assert corner.tolist() == [3001] * 3


def test_the_trace_has_a_row_for_each_stream_and_keeps_names_as_text(a, tmp_path):
    name = 'größe "x"\n'
    kernel = clarray.ElementwiseKernel("T x", "T y", "y = x", name)
    with clarray.profile() as profile:
        a += 1
        with clarray.cuda.Stream():
            kernel(a)
    assert len(profile.table().splitlines()) == 4
    path = tmp_path / "tracé.json"
    profile.save_trace(path)
    events = [e for e in json.loads(path.read_bytes())["traceEvents"] if e["ph"] == "X"]
    assert [event["name"] for event in events] == ["add", name]
    assert events[0]["tid"] == 0 != events[1]["tid"]
    assert events[0]["dur"] > 0


def test_ranges_hold_the_launches_made_within_them(a, tmp_path):
    nvtx = clarray.cuda.nvtx
    nvtx.RangePush("before the profile")
    with clarray.profile() as profile:
        nvtx.RangePop()
        nvtx.RangePush("outer")
        b = clarray.exp(a)
        nvtx.RangePush("inner")
        c = clarray.exp(b)
        nvtx.RangePop()
        nvtx.RangePop()
        nvtx.RangePush("left open")
        c.get()
    first, second, *download = profile.launches
    assert profile.ranges == [
        ("inner", [second]),
        ("outer", [first, second]),
        ("left open", download),
    ]
    assert any(line.endswith(" outer") for line in str(profile).splitlines())
    profile.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["ts"] for event in events if event["name"] == "inner"] == [second.start_us]


def test_each_thread_closes_its_own_ranges(a):
    nvtx = clarray.cuda.nvtx
    with clarray.profile() as profile, ThreadPoolExecutor(1) as other:
        nvtx.RangePush("ours")
        other.submit(nvtx.RangePush, "theirs").result()
        nvtx.RangePop()
        _b = clarray.exp(a)
        other.submit(nvtx.RangePop).result()
    assert [(name, len(launches)) for name, launches in profile.ranges] == [
        ("ours", 0),
        ("theirs", 1),
    ]
