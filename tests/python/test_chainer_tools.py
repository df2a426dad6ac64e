"""Chainer's hooks, extensions, converters and serialisers."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from chainer_runs import DEVICE, F, L, chainer, noise, on_both

hooks = chainer.function_hooks


def test_the_timer_memory_and_range_hooks_see_each_function():
    x = DEVICE.send(noise(0, (100, 128), "float32"))
    clarray.get_default_memory_pool().free_all_blocks()
    timer, memory = hooks.TimerHook(), hooks.CupyMemoryProfileHook()
    with clarray.profile() as profile, timer, memory, hooks.CUDAProfileHook():
        F.exp(F.exp(x))
    assert [name for name, _ in timer.call_history] == ["Exp", "Exp"]
    assert all(seconds > 0 for _, seconds in timer.call_history)
    assert memory.total_used_bytes() == memory.total_acquired_bytes() >= 2 * x.nbytes
    assert [(name, [launch.name for launch in launches]) for name, launches in profile.ranges] == [
        ("exp.forward", ["exp"])
    ] * 2


def test_asynchronous_batches_arrive_whole():
    convert = chainer.dataset.ConcatWithAsyncTransfer(clarray.cuda.Stream(non_blocking=True))
    batches = [noise(step, (4, 3), "float32") for step in range(4)]
    for batch in batches:
        assert_array_equal(convert(list(batch), 0).get(), batch)


def test_a_snapshot_loads_on_the_host(tmp_path):
    link, twin = on_both(L.Linear(3, 2))
    chainer.serializers.save_npz(tmp_path / "link.npz", twin)
    loaded = L.Linear(3, 2)
    chainer.serializers.load_npz(tmp_path / "link.npz", loaded)
    assert_array_equal(loaded.W.array, link.W.array)


@pytest.mark.exhaustive
def test_parameter_statistics():
    def statistics(link):
        link.W.grad = link.W.array * 2
        extension = chainer.training.extensions.ParameterStatistics(link, trigger=lambda _: True)
        with chainer.Reporter().scope(observation := {}):
            extension(None)
        return {name: float(value) for name, value in observation.items()}

    expected, actual = map(statistics, on_both(L.Linear(5, 6, nobias=True)))
    assert actual.keys() == expected.keys() and any("percentile" in name for name in actual)
    assert_allclose(list(actual.values()), list(expected.values()), rtol=1e-5, atol=1e-7)
