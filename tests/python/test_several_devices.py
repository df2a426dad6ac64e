"""Two devices in one process."""

import pytest

from python_process import run_code
from several_devices import two_devices
from simulator import simulated

START = """
    import threading, numpy, pytest, clarray as cp
    from clarray.cuda import Device, Stream
    from numpy.testing import assert_array_equal
"""


def on_two_devices(code, start=START, **settings):
    return run_code(start, code, **two_devices() | settings)


def test_mixing_devices_names_both_and_changes_nothing():
    on_two_devices("""
        a, b = cp.ones((2, 2), "f"), cp.asarray(numpy.ones((2, 2), "f"), device=1)
        index = cp.asarray([0], device=1)
        first, second = (device["name"] for device in cp._core.device_table()[:2])
        for code in ["a + b", "a += b", "a[...] = b", "a @ b", "a[index]", "cp.sum(b, 0, out=a[0])",
                     "cp.concatenate([a, b])", "cp.where(a > 0, a, b)", "cp.einsum('ij,jk', a, b)",
                     "cp.ElementwiseKernel('T x', 'T y', 'y = x')(b, a)"]:
            with pytest.raises(ValueError, match="different devices") as raised:
                exec(code)
            assert f"0 ({first})" in str(raised.value) and f"1 ({second})" in str(raised.value)
        assert a.tolist() == b.tolist() == [[1, 1], [1, 1]]
    """)


@pytest.mark.parametrize("profile", [None, "radeon"])
def test_copies_keep_every_element(profile):
    code = """
        for size in 0, 1, 16385, 2**19, 2**21 + 2**19 + 3:
            host = numpy.arange(size, dtype="i4")
            for key in slice(None), slice(1, None), slice(None, None, -2):
                moved = cp.asarray(cp.asarray(host)[key], device=1)
                assert moved.device.id == 1
                assert_array_equal(cp.asarray(moved).get(), host[key], strict=True)
        with Device(1):
            target = cp.zeros((3, 2), "f")
        cp.copyto(target, cp.arange(2, dtype="i4") + 1)
        cp.copyto(target, cp.array(7), where=target > 1)
        assert target.tolist() == [[1, 7]] * 3
    """
    on_two_devices(code, **(simulated(profile) if profile else {}))


def test_a_copy_comes_between_the_work_before_and_after_it():
    on_two_devices("""
        a = cp.zeros(2**20, "i4")
        for step in range(1, 6):
            with Stream(non_blocking=True):
                for _ in range(20):
                    a += 1
            with Device(1), Stream(non_blocking=True):
                moved = cp.asarray(a)
            a += 1
            assert moved.min() == moved.max() == 21 * step - 1
    """)


def test_a_fault_is_raised_by_a_copy_of_its_result():
    on_two_devices("""
        wrong = cp.arange(3)[cp.array([5])]
        with pytest.raises(IndexError):
            cp.asarray(wrong, device=1)
    """)


def test_threads_copy_in_both_directions_at_once():
    code = """
        arrays = [cp.asarray(numpy.full(2**20, n, "i4"), device=n) for n in (0, 1)]
        totals = []
        def copy(n):
            totals.extend(int(cp.asarray(arrays[n], device=1 - n).max()) - n for _ in range(20))
        threads = [threading.Thread(target=copy, args=[n]) for n in (0, 1, 0, 1)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert totals == [0] * 80
    """
    on_two_devices(code)


def test_each_device_has_its_own_pool_and_limit():
    on_two_devices("""
        pool = cp.get_default_memory_pool()
        pool.set_limit(2**20)
        with Device(1):
            large = cp.zeros(2**22, "u1")
            assert pool.used_bytes() >= 2**22 and pool.get_limit() == 0
        assert pool.used_bytes() == 0
        with pytest.raises(MemoryError):
            cp.asarray(large)
    """)


def test_chainer_trains_as_on_one_device():
    code = """
        expected = trained_alone()

        model = Network()
        devices = {"main": 0, "other": 1}
        optimizer = optimizer_of(model)
        optimizer.lr /= 2  # this updater adds the devices' gradients
        train(chainer.training.ParallelUpdater(batches(), optimizer, devices=devices))
        assert_same_parameters(model, expected)

        model = Network().to_device(0)
        model.second_device = model.second.to_device(1).device
        train(chainer.training.StandardUpdater(batches(), optimizer_of(model), input_device=0))
        assert_same_parameters(model, expected)
        assert model.second.W.array.device.id == 1
    """
    on_two_devices(code, "from parallel_model import *")
